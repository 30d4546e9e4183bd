"""The protections that a run can have, in the words that users see."""

READING = "no reading of other files"
WRITING = "no writing outside its own folder"
EMPTYING = "no emptying of files that it may read"
METADATA = "no change to files' permissions or times"
NETWORK = "no network"
SIGNALS = "no signals to other processes"
PROCESSES = "no process that outlives the run"
MEMORY = "a hard limit on memory"

NEEDED = (READING, WRITING, EMPTYING, METADATA, NETWORK)  # without these, nothing is graded
ALL = (*NEEDED, SIGNALS, PROCESSES, MEMORY)

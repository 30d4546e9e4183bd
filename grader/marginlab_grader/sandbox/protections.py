"""The protections that a run can have, in the words that users see."""

FILES = "reading and writing only its own files"
METADATA = "no change to files' permissions or times"
NETWORK = "no network"
SIGNALS = "no signals to other processes"
PROCESSES = "a limit on processes, none of which outlives the run"
MEMORY = "a hard limit on memory"

ALL = (FILES, METADATA, NETWORK, SIGNALS, PROCESSES, MEMORY)

"""Every total, worked out from the record and the instructor's sources. Nothing here has I/O.

`term.standings` takes the lessons in order of their due times. For each student or group,
`scorecards` adds up every attempt, `choice` says which one counts, `lateness` says what it loses,
and `doubts` says whether the total must wait for a person. `slip_days` carries what is left to the
next lesson. `flags` and `moves` put all this into words, and decide nothing.
"""

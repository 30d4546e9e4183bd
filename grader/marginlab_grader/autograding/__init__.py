"""One attempt to one result: rebuild it, run it, judge it."""

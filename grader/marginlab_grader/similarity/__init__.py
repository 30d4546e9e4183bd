"""Work that is more alike than chance explains. It is evidence for a person, and moves no mark."""

"""The reference solutions: one module a lesson, one function an exercise, in order."""

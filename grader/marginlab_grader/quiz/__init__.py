"""The supervised quiz: a sheet of questions for each student, and the marks for their answers."""

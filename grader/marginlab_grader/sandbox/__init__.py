"""Running a student's code apart from the grader. The code that runs inside holds no answers."""

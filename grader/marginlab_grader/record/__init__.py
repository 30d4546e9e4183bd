"""What happened in a course. It is only ever added to."""

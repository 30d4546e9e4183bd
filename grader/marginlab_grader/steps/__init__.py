"""The steps that every command takes in a course, around its own job."""

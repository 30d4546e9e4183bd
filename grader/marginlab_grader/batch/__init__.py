"""Grading a class: what is stale, the workers, and storing what they return."""

"""Calling an answer, judging its outputs against a key, and saying what went wrong."""

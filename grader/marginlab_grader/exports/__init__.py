"""Marks as tables, and in the sheets of an LMS."""

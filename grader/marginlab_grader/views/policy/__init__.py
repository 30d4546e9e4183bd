"""Applying a course's policy to stored marks: which work counts, and what lateness costs."""

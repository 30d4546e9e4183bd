"""The course folder: its paths, settings, roster and results."""

"""The lessons' figures: one module a lesson, drawn with the shared parts in `canvas`."""

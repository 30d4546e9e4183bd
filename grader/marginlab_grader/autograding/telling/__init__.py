"""What people are told of a run: flags, failing cells, and the notebook that a marker sees."""

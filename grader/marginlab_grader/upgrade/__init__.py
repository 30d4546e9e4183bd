"""Starting a course's record, from whatever release 1.0 or 1.1 stored there."""

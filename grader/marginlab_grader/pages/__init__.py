"""What people read: the markers' pages, feedback, the report and `explain`."""

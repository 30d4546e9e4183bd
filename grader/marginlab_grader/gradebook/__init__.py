"""nbgrader's gradebook, the only store of marks. Importing these modules takes seconds."""

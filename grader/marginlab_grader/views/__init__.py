"""nbgrader's gradebook, the only store of marks. Modules that write import nbgrader."""

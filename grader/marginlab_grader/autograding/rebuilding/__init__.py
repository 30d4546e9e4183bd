"""From the cells that a student handed in to the notebook that is run and shown."""

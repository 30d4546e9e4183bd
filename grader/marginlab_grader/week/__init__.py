"""`marginlab week`: the other commands' stages, in order, on whatever the instructor has."""

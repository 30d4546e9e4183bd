"""From the reference and a lesson's text to the notebooks and the bundle that students get."""

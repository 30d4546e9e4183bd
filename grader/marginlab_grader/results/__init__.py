"""From the gradebook to feedback, the report and the LMS."""

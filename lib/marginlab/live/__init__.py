"""What happens in a student's running notebook: checks, progress and demonstrations."""

"""What any command needs: errors, files and the terminal. It knows nothing of courses."""

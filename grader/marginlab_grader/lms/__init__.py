"""Each LMS's formats, both ways: whose a downloaded file is, and the sheet to upload."""

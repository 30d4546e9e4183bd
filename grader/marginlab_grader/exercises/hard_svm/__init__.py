"""The exercises of 03_hard_svm."""

"""The exercises of 04_soft_svm."""

"""The exercises of 06_logistic_regression."""

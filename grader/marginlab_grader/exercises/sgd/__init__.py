"""The exercises of 05_sgd."""

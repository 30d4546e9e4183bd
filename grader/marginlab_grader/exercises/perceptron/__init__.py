"""The exercises of 01_perceptron."""

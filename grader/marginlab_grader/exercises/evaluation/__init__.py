"""The exercises of 08_evaluation."""

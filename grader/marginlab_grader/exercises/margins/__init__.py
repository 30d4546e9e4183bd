"""The exercises of 02_margins."""

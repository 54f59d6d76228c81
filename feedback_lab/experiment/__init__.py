"""What to run: an experiment, and the checked plan made from it."""

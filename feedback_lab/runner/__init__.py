"""Runs a plan's trials: live, until decided, in batches or on a cluster."""

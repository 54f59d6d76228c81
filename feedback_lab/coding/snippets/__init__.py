"""Requirements that are Python tests, run against the answer's code."""

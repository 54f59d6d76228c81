"""Turns an answer into a verdict: the kinds of check, the sandbox, and the score."""

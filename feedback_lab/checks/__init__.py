"""Turns an answer into a verdict: the kinds of check, the verifier, and the score."""

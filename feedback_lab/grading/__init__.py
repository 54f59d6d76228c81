"""Graders that turn an answer into a verdict."""

"""Actors of the user's own: a function, or an agent built with a framework."""

"""Coding tasks: edits to a repository, Python snippets, their tests, and the sandbox that runs them."""

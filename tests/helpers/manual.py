"""The examples in the docs."""

import re

BLOCK = re.compile(r'^```(\w+)(?: title="(.+)")?\n((?s:.*?))^```$', re.MULTILINE)
"""Gives each block's language, its title, which makes it a file, and its text."""

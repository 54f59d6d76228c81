"""A task's workspace: its files, which of them an answer may edit, and how an answer's edits apply."""

"""The server that runs snippets and commands. It runs on the user's interpreter: Python 3.9 or later, no packages."""

"""The sandbox's side of grading a snippet. It runs on the user's interpreter: Python 3.9 or later, no packages."""

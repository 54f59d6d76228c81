"""The guards of Python snippets and of commands alike. `confinement.py` applies them, and `broker.py` answers for them.

Like `worker/`, this runs on the user's interpreter: Python 3.9 or later, no packages.
"""

"""The revision loop: answer, check, feedback, revise."""

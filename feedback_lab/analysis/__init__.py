"""Pure functions of stored episodes."""

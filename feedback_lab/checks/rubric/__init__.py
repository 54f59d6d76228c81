"""Requirements that a model grades."""

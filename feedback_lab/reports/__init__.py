"""Turns a run into tables, sentences and pages."""

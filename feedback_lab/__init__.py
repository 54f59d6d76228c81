"""Test the feedback and history designs of language-model revision loops."""

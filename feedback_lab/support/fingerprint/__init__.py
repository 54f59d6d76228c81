"""Digests of values and of users' code, which tell whether two runs asked and graded alike."""

from feedback_lab.support.fingerprint.digests import digest
from feedback_lab.support.fingerprint.sources import is_user_file

__all__ = ["digest", "is_user_file"]

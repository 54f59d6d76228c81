"""Digests of values and of users' code, so that an edit is never served the old code's results."""

from feedback_lab.support.fingerprint.digests import SECRET_NAME, digest
from feedback_lab.support.fingerprint.objects import fingerprint, keeping_fingerprint
from feedback_lab.support.fingerprint.sources import is_user_file

__all__ = ["SECRET_NAME", "digest", "fingerprint", "is_user_file", "keeping_fingerprint"]

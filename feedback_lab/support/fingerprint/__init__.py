"""Digests of values and of users' code, so that an edit is never served the old code's results."""

from feedback_lab.support.fingerprint.digests import digest
from feedback_lab.support.fingerprint.format_1 import fingerprint, format_1_fingerprint
from feedback_lab.support.fingerprint.snapshots import Snapshot, snapshot, unchanged_by_use
from feedback_lab.support.fingerprint.sources import is_user_file

__all__ = ["Snapshot", "digest", "fingerprint", "format_1_fingerprint", "is_user_file", "snapshot", "unchanged_by_use"]

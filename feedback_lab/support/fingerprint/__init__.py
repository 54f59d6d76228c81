"""Digests of values and of users' code, so that an edit is never served the old code's results."""

from feedback_lab.support.fingerprint.digests import digest
from feedback_lab.support.fingerprint.snapshots import Snapshot, snapshot, unchanged_by_use
from feedback_lab.support.fingerprint.sources import is_user_file

__all__ = ["Snapshot", "digest", "is_user_file", "snapshot", "unchanged_by_use"]

"""The platforms' public keys, kept for an hour so that a launch seldom waits for the LMS."""

from dataclasses import dataclass
from threading import Lock
from time import monotonic

from jwt import PyJWK, PyJWKSet, PyJWTError

from engines.messages import _
from lti_tool.core.http import LmsSession
from lti_tool.core.lms_errors import LmsError
from lti_tool.lti.errors import unverified

KEEP_SECONDS = 3600
REFETCH_SECONDS = 30


@dataclass
class _Entry:
    keys: dict[str | None, PyJWK]
    expires: float
    may_refetch: float = 0


_entries: dict[str, _Entry] = {}
_locks: dict[str, Lock] = {}


def platform_key(url: str, key_id: str | None) -> PyJWK:
    # A class that launches together makes one request between them, and a slow LMS holds up no other.
    with _locks.setdefault(url, Lock()):
        entry = _entries.get(url)
        if entry is None or entry.expires < monotonic():
            entry = _entries[url] = _Entry(fetch_keys(url), monotonic() + KEEP_SECONDS)
        elif key_id not in entry.keys and entry.may_refetch < monotonic():
            # The platform may have changed keys. Anyone can name an unknown key, so this is rationed.
            entry.may_refetch = monotonic() + REFETCH_SECONDS
            entry.keys = fetch_keys(url)
    if key_id not in entry.keys:
        raise unverified(_("it was signed with a key that the LMS does not publish"))
    return entry.keys[key_id]


def fetch_keys(url: str) -> dict[str | None, PyJWK]:
    with LmsSession(url, read_seconds=10, retries=1) as session:
        reply = session.get(url)
    try:
        return {key.key_id: key for key in PyJWKSet(reply.json()["keys"]).keys}
    except (ValueError, LookupError, TypeError, PyJWTError):
        raise LmsError(_("{url} gave no public keys (HTTP {status}).", url=url, status=reply.status_code)) from None

"""The installation's secret, and what is derived from it: encryption at rest and keyed hashes."""

import base64
import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken

from engines.errors import UserError
from lti_tool.core.settings import settings


def secret_file() -> Path:
    return settings().data_file("secret.key")


@cache
def secret() -> bytes:
    if key := settings().secret_key:
        return key.get_secret_value().encode()
    path = secret_file()
    if not path.exists():
        # A link appears whole or not at all, so processes that start together agree on one secret.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.link(draft.name, path)
    return path.read_bytes().strip()


def derived_key(purpose: str, other_secret: bytes | None = None) -> bytes:
    return hmac.digest(other_secret or secret(), purpose.encode(), "sha256")


def _cipher(other_secret: bytes | None = None) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(derived_key("encryption", other_secret)))


def encrypt(text: str, other_secret: bytes | None = None) -> str:
    return _cipher(other_secret).encrypt(text.encode()).decode()


def decrypt(token: str) -> str:
    try:
        return _cipher().decrypt(token).decode()
    except InvalidToken:
        raise UserError(
            "The database was encrypted with another secret key. "
            "Restore secret.key in the data folder, or set COURSELENS_SECRET_KEY to it."
        ) from None

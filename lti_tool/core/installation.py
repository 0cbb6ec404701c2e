"""What the installation keeps about itself, and changing the secret that protects it."""

import hmac
import secrets
from datetime import datetime

from sqlalchemy import Text, select, type_coerce, update
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.core import vault
from lti_tool.core.database import Base, Encrypted, db, find_or_add


class Installation(Base):
    __tablename__ = "installation"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    hash_key: Mapped[str] = mapped_column(Encrypted)
    ticked_at: Mapped[datetime | None]
    steady_at: Mapped[datetime | None]
    """Follows `ticked_at`, but never jumps: see `clock`."""


def installation() -> Installation:
    return find_or_add(Installation, {"id": 1}, hash_key=secrets.token_urlsafe(32))


def permanent_key(purpose: str) -> bytes:
    """A key for hashes that are stored. Unlike `vault.derived_key`, it outlives a change of secret."""
    return hmac.digest(installation().hash_key.encode(), purpose.encode(), "sha256")


def reencrypt(new_secret: bytes) -> int:
    """Put every encrypted value under another secret, uncommitted. Returns how many there were."""
    columns = [each for table in Base.metadata.sorted_tables for each in table.c if isinstance(each.type, Encrypted)]
    count = 0
    for column in columns:
        stored = type_coerce(column, Text)
        for token in db.scalars(select(stored).where(column.is_not(None))).all():
            renewed = type_coerce(vault.encrypt(vault.decrypt(token), new_secret), Text)
            db.execute(update(column.table).where(stored == token).values({column: renewed}))
            count += 1
    return count

"""Erasing cached vectors on every machine. Each has its own cache, and follows a log of erasures in the database."""

import logging
import secrets
import threading
import time
from collections.abc import Iterable
from datetime import datetime, timedelta

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Mapped, mapped_column

from engines.comments.cleaning import encoded_forms
from engines.text import cache
from lti_tool.core.database import Base, db, now

log = logging.getLogger(__name__)

RETENTION = timedelta(days=30)
_FOLLOW_SECONDS = 60


class VectorErasure(Base):
    __tablename__ = "vector_erasures"

    name: Mapped[str] = mapped_column(primary_key=True, default=lambda: secrets.token_hex(8))
    """Random, because a counter would repeat itself after a backup is restored."""
    key_prefixes: Mapped[bytes]
    created_at: Mapped[datetime] = mapped_column(default=now)


def erase_vectors(texts: Iterable[str]) -> None:
    """Here at once, and on the other machines once the caller has committed."""
    if distinct := set(texts):
        cache.forget(distinct)
        db.add(VectorErasure(key_prefixes=cache.key_prefixes(distinct)))


def erase_comment_vectors(texts: Iterable[str]) -> None:
    """Of survey answers, posts or reviews, which are also encoded a part at a time."""
    erase_vectors(encoded_forms(filter(None, texts)))


def catch_up() -> None:
    """Apply to this machine's cache the erasures that were made elsewhere."""
    if names := db.scalars(select(VectorErasure.name)).all():
        cache.catch_up(names, lambda name: db.get_one(VectorErasure, name).key_prefixes)


def follow_erasures() -> None:
    """Catch up now, and every minute for as long as this process lives."""

    def follow() -> None:
        while True:
            try:
                catch_up()
            except Exception:
                log.exception("The vector cache could not follow the erasures")
            finally:
                db.remove()
            time.sleep(_FOLLOW_SECONDS)

    threading.Thread(target=follow, daemon=True).start()


def prune() -> None:
    """The last of the old erasures stays, emptied, so that a cache which has applied it knows that it missed none."""
    last = db.scalar(select(func.max(VectorErasure.created_at)).where(VectorErasure.created_at < now() - RETENTION))
    if last:
        db.execute(delete(VectorErasure).where(VectorErasure.created_at < last))
        db.execute(update(VectorErasure).filter_by(created_at=last).values(key_prefixes=b""))

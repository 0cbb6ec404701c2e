"""A login that waits for its launch: good once, for one registration, in the browser that began it."""

import hmac
from datetime import datetime, timedelta

from flask import Response, request
from sqlalchemy import ForeignKey, delete, select
from sqlalchemy.orm import Mapped, mapped_column, relationship

from engines.messages import _, sentences
from lti_tool.core import vault
from lti_tool.core.database import Base, db, now
from lti_tool.core.http import origin
from lti_tool.core.platforms import Platform
from lti_tool.lti.addresses import launch_url
from lti_tool.lti.errors import REOPEN, LaunchRefused

LIFETIME = timedelta(minutes=10)


class Handshake(Base):
    __tablename__ = "lti_handshakes"

    state: Mapped[str] = mapped_column(primary_key=True)
    nonce: Mapped[str]
    platform_id: Mapped[int] = mapped_column(ForeignKey("platforms.id", ondelete="CASCADE"))
    storage_target: Mapped[str | None]
    """The LMS's frame that holds the proof, where the browser keeps no cookie."""
    expires_at: Mapped[datetime] = mapped_column(index=True)

    platform: Mapped[Platform] = relationship()

    @property
    def cookie(self) -> str:
        """Each login has its own, so that two tabs don't overwrite each other's."""
        return f"courselens-{self.state}"

    @property
    def proof(self) -> str:
        """What the browser keeps. The state won't do, because it travels in addresses."""
        return vault.derived_key(f"login {self.state}").hex()

    def began_here(self) -> bool:
        if self.storage_target is None:
            shown = request.cookies.get(self.cookie, "")
        else:
            # Whoever began the login knows its proof, so it counts only when our own page sends it.
            shown = request.form.get("proof", "") if request.origin == origin(launch_url()) else ""
        return hmac.compare_digest(shown.encode(), self.proof.encode())


def set_login_cookie(response: Response, name: str, value: str, lifetime: timedelta = LIFETIME) -> None:
    response.set_cookie(
        name, value, max_age=lifetime, path="/lti/", secure=True, httponly=True, samesite="None", partitioned=True
    )


def begin(platform: Platform, state: str, nonce: str, storage_target: str | None) -> Handshake:
    db.execute(delete(Handshake).where(Handshake.expires_at < now()))
    handshake = Handshake(
        state=state, nonce=nonce, platform=platform, storage_target=storage_target, expires_at=now() + LIFETIME
    )
    db.add(handshake)
    db.commit()
    return handshake


def waiting(state: str) -> Handshake:
    handshake = db.scalar(select(Handshake).where(Handshake.state == state, Handshake.expires_at > now()))
    if handshake is None:
        raise _spent()
    return handshake


def spend(handshake: Handshake) -> None:
    """One statement, so that of two requests with the same launch only one gets through."""
    spent = db.scalar(delete(Handshake).where(Handshake.state == handshake.state).returning(Handshake.state))
    db.commit()
    if spent is None:
        raise _spent()


def _spent() -> LaunchRefused:
    return LaunchRefused(
        _("This launch has expired"), sentences(_("A launch works once, and only for a few minutes."), REOPEN)
    )

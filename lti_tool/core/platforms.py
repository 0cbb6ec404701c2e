"""A registration with an LMS."""

from datetime import datetime
from typing import Any

from sqlalchemy import UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.core.database import Base, Encrypted, now
from lti_tool.core.http import origin


class Platform(Base):
    __tablename__ = "platforms"
    __table_args__ = (UniqueConstraint("issuer", "client_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    kind: Mapped[str]
    """Which adapter in `lms` speaks to it."""
    issuer: Mapped[str]
    client_id: Mapped[str]
    deployment_ids: Mapped[list[str]] = mapped_column(default=list)
    auth_url: Mapped[str]
    token_url: Mapped[str]
    token_audience: Mapped[str | None]
    """Whom a request for a service token is addressed to, if not `token_url`."""
    keys_url: Mapped[str]
    site_url: Mapped[str]
    """The LMS's own address."""
    aliases: Mapped[list[str]] = mapped_column(default=list)
    """Its other addresses. A school on Canvas often has one of its own, and one at the vendor's."""
    api_client_id: Mapped[str | None]
    """The id of the key under which teachers consent, in an LMS that works so."""
    api_token: Mapped[str | None] = mapped_column(Encrypted)
    """That key's secret or, in another LMS, the service account's token."""
    role_rights: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """Rights by role name, for an LMS that can't be asked about capabilities."""
    surveys_confirmed_at: Mapped[datetime | None]
    """When the administrator confirmed the adapter's `SURVEY_CONDITION`."""
    tells_activity_rights: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether the LMS, when last asked about someone, answered for each activity. That condition is then moot."""
    features_off: Mapped[list[str]] = mapped_column(default=list, server_default="[]")
    """The names of those that the administrator has switched off."""
    created_at: Mapped[datetime] = mapped_column(default=now)

    def uses(self, *features: str) -> bool:
        """Whether any of these is on. With none named, the thing in question serves them all, and is in use."""
        return not features or not set(features) <= set(self.features_off or ())

    @property
    def origins(self) -> list[str]:
        """The only hosts that get its tokens, and the only ones that may frame our pages."""
        return [origin(url) for url in (self.site_url, *self.aliases)]

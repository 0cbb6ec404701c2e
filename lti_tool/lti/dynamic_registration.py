"""LTI Dynamic Registration, through a link that works once, for one site, for a day."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
from pydantic import Field, ValidationError
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Mapped, mapped_column

from engines.errors import UserError
from engines.messages import _, sentences
from lti_tool.core import vault
from lti_tool.core.database import Base, db, now
from lti_tool.core.http import LmsSession, origin
from lti_tool.core.lms_errors import LmsError
from lti_tool.core.platforms import Platform
from lti_tool.lti.addresses import keys_url, launch_url, login_url, secure_address, tool_url
from lti_tool.lti.claims import SCOPES, Message
from lti_tool.lti.dialects import DIALECTS, dialect_of
from lti_tool.lti.dialects.dialect import DESCRIPTION, NAME, Dialect, Endpoints
from lti_tool.lti.registry import add_platform, site_address

LIFETIME = timedelta(days=1)
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
Reply = TypeVar("Reply", bound=Message)
_NO_CONFIGURATION = _("The LMS did not give its configuration")
_NOT_ADDED = _("The LMS did not add the tool")


class Invitation(Base):
    __tablename__ = "lti_invitations"

    code_hash: Mapped[str] = mapped_column(primary_key=True)
    site_url: Mapped[str]
    name: Mapped[str | None]
    used: Mapped[bool] = mapped_column(default=False)
    expires_at: Mapped[datetime]


class _Product(Message):
    product_family_code: str


class _Configuration(Message):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    registration_endpoint: str
    authorization_server: str | None = None
    product: _Product = Field(validation_alias="https://purl.imsglobal.org/spec/lti-platform-configuration")


class _Deployment(Message):
    deployment_id: str | None = None


class _Client(Message):
    client_id: str
    tool: _Deployment = Field(_Deployment(), validation_alias=TOOL)


def _hash(code: str) -> str:
    return vault.derived_key(f"invitation {code}").hex()


def registration_link(site_url: str, name: str | None = None) -> str:
    code = secrets.token_urlsafe(24)
    link = tool_url(f"/lti/register/{code}")
    db.execute(delete(Invitation).where(Invitation.expires_at < now()))
    db.add(Invitation(code_hash=_hash(code), site_url=site_address(site_url), name=name, expires_at=now() + LIFETIME))
    db.commit()
    return link


def open_invitation(code: str) -> Invitation:
    invitation = db.scalar(select(Invitation).filter_by(code_hash=_hash(code), used=False))
    if invitation is None or invitation.expires_at < now():
        raise _spent()
    return invitation


def register(invitation: Invitation, configuration_url: str, token: str | None) -> Platform:
    """Register with the LMS. If that fails, the link can be tried again."""
    with spending(invitation):
        return _register(invitation, configuration_url, {"Authorization": f"Bearer {token}"} if token else {})


@contextmanager
def spending(invitation: Invitation) -> Iterator[None]:
    """Only one of several requests gets in. The link is given back if that one is refused."""
    if not _mark(invitation, used=True):
        raise _spent()
    try:
        yield
    except UserError:
        _mark(invitation, used=False)
        raise


def _mark(invitation: Invitation, used: bool) -> bool:
    change = update(Invitation).filter_by(code_hash=invitation.code_hash, used=not used).values(used=used)
    changed = db.scalar(change.returning(Invitation.code_hash))
    db.commit()
    return changed is not None


def _spent() -> UserError:
    return UserError(_("This link has been used or has expired. Make a new one with “courselens platform link”."))


def _register(invitation: Invitation, configuration_url: str, headers: dict[str, str]) -> Platform:
    site, source = origin(invitation.site_url), origin(secure_address(configuration_url, _("The LMS's address")))
    if source != site and not any(source in dialect.shared_origins for dialect in DIALECTS.values()):
        raise UserError(_("This link was made for {site}, but was opened from {source}.", site=site, source=source))
    with LmsSession(source, read_seconds=20, retries=0) as session:
        offer = _read(session.get(configuration_url, headers=headers), _Configuration, _NO_CONFIGURATION)
    kind = offer.product.product_family_code
    dialect = dialect_of(kind)
    if origin(secure_address(offer.issuer, _("The LMS's issuer"))) not in {source, *dialect.shared_origins}:
        raise UserError(
            _("{source} claims to be {issuer}, so it was not registered.", source=source, issuer=offer.issuer)
        )

    endpoint = secure_address(offer.registration_endpoint, _("The LMS's registration address"))
    wanted = registration_request(dialect)
    with LmsSession(endpoint, read_seconds=20, retries=0) as session:
        client = _read(session.post(endpoint, json=wanted, headers=headers), _Client, _NOT_ADDED)
    audience = None if dialect.tokens_addressed_to_endpoint else offer.authorization_server
    endpoints = Endpoints(offer.issuer, offer.authorization_endpoint, offer.token_endpoint, offer.jwks_uri, audience)
    deployments = [client.tool.deployment_id] if client.tool.deployment_id else []
    # An LMS that is its own issuer knows its address best: it may live in a folder that the link left out.
    site_url = offer.issuer if origin(offer.issuer) == site else dialect.site_of(invitation.site_url)
    return add_platform(kind, site_url, client.client_id, deployments, name=invitation.name, endpoints=endpoints)


def _read(reply: requests.Response, shape: type[Reply], refusal: str) -> Reply:
    try:
        return shape.model_validate_json(reply.content)
    except ValidationError:
        advice = _("Start again from its administration pages, as a site administrator.")
        raise LmsError(
            sentences(_("{refusal} (HTTP {status}).", refusal=refusal, status=reply.status_code), advice)
        ) from None


def registration_request(dialect: Dialect) -> dict[str, Any]:
    return {
        "application_type": "web",
        "response_types": ["id_token"],
        "grant_types": ["client_credentials", "implicit"],
        "token_endpoint_auth_method": "private_key_jwt",
        "client_name": NAME,
        "logo_uri": tool_url("/static/logo.svg"),
        "initiate_login_uri": login_url(),
        "redirect_uris": [launch_url()],
        "jwks_uri": keys_url(),
        "scope": " ".join(SCOPES),
        TOOL: {
            "domain": urlsplit(launch_url()).netloc,
            "description": DESCRIPTION,
            "target_link_uri": launch_url(),
            "claims": ["iss", "sub", "name", "email"],
            "custom_parameters": dialect.custom_parameters,
            "messages": [{"type": "LtiDeepLinkingRequest", "target_link_uri": launch_url()}],
            **dialect.tool_configuration(),
        },
    }

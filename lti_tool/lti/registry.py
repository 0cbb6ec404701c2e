"""Adding and finding registrations, and presenting one to PyLTI1p3."""

from collections.abc import Iterable
from dataclasses import asdict
from urllib.parse import urlsplit

from pylti1p3.registration import Registration
from sqlalchemy import select
from sqlalchemy.exc import IntegrityError

from engines.errors import UserError
from engines.messages import _
from lti_tool.core.database import db
from lti_tool.core.platforms import Platform
from lti_tool.lti.addresses import secure_address
from lti_tool.lti.dialects import dialect_of
from lti_tool.lti.dialects.dialect import Endpoints
from lti_tool.lti.errors import LaunchRefused
from lti_tool.lti.tool_keys import signing_key


def site_address(url: str) -> str:
    parts = urlsplit(secure_address(url.strip(), _("The LMS's address")))
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def add_platform(
    kind: str,
    site_url: str,
    client_id: str,
    deployment_ids: Iterable[str] = (),
    *,
    name: str | None = None,
    endpoints: Endpoints | None = None,
    api_token: str | None = None,
) -> Platform:
    """Register an LMS, and commit. Without a deployment id, that of the first launch is kept."""
    dialect, site_url = dialect_of(kind), site_address(site_url)
    endpoints = endpoints or dialect.endpoints(site_url)
    secure_address(endpoints.auth_url, _("The LMS's authentication address"))
    secure_address(endpoints.token_url, _("The LMS's token address"))
    secure_address(endpoints.keys_url, _("The LMS's key set address"))
    if not client_id.strip():
        raise UserError(_("The client ID is empty. Copy it from the tool's details in the LMS."))
    platform = Platform(
        name=name or urlsplit(site_url).netloc,
        kind=kind,
        site_url=site_url,
        client_id=client_id.strip(),
        deployment_ids=[each.strip() for each in deployment_ids],
        api_token=api_token,
        **asdict(endpoints),
    )
    db.add(platform)
    try:
        db.commit()
    except IntegrityError:
        db.rollback()
        raise UserError(
            _(
                "Client ID {client_id} of {issuer} is already registered, and was left as it is. If this is "
                "another site, make a new key there, which will get another client ID.",
                client_id=client_id,
                issuer=endpoints.issuer,
            )
        ) from None
    return platform


def find_platform(issuer: str, client_id: str | None) -> Platform:
    """The standard lets a login leave out the client id, which will do as long as the issuer has only one."""
    query = select(Platform).where(Platform.issuer == issuer)
    found = db.scalars(query.where(Platform.client_id == client_id) if client_id else query).all()
    if len(found) != 1:
        raise LaunchRefused(
            _("This site is not connected to CourseLens"),
            _("Ask your administrator to compare the tool's client ID in the LMS with “courselens platform list”."),
        )
    return found[0]


def registration_of(platform: Platform) -> Registration:
    key = signing_key()
    return (
        Registration()
        .set_issuer(platform.issuer)
        .set_client_id(platform.client_id)
        # The library appends "?" whether or not there is a query. The login puts the query back.
        .set_auth_login_url(platform.auth_url.partition("?")[0])
        .set_auth_token_url(platform.token_url)
        .set_auth_audience(platform.token_audience or platform.token_url)
        .set_tool_private_key(key.private_key)
        .set_tool_public_key(key.public_pem)
    )

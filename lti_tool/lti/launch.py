"""PyLTI1p3's login and launch, with the checks that it leaves out."""

from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

import jwt
from pydantic import ValidationError
from pylti1p3.contrib.flask.message_launch import FlaskMessageLaunch
from pylti1p3.contrib.flask.oidc_login import FlaskOIDCLogin
from pylti1p3.contrib.flask.request import FlaskRequest
from pylti1p3.deployment import Deployment
from pylti1p3.exception import LtiException, OIDCException
from pylti1p3.registration import Registration
from pylti1p3.tool_config.abstract import ToolConfAbstract
from sqlalchemy import update

from engines.messages import _
from lti_tool.core.database import db
from lti_tool.core.platforms import Platform
from lti_tool.core.rights import Role
from lti_tool.lti import handshakes
from lti_tool.lti.addresses import launch_url
from lti_tool.lti.claims import Claims, course_role, is_test_user
from lti_tool.lti.dialects import dialect_of
from lti_tool.lti.errors import LaunchRefused, unverified
from lti_tool.lti.handshakes import Handshake
from lti_tool.lti.platform_keys import platform_key
from lti_tool.lti.registry import registration_of

CLOCK_LEEWAY_SECONDS = 60


@dataclass(frozen=True)
class LaunchDetails:
    """Who opened the tool, and in which course, by a launch that has been verified."""

    platform: Platform
    context_id: str
    course_lms_id: str
    course_title: str
    copied_from: list[str]
    services: dict[str, Any]
    user_lms_id: str
    name: str
    email: str | None
    role: Role
    test_user: bool = False
    """A teacher's preview of the course as a student. It sees students' pages, and is no member of the class."""
    language: str | None = None


class _OnePlatform(ToolConfAbstract[FlaskRequest]):
    """Shows the library only the registration that the login was for, so that no other's token can pass."""

    def __init__(self, platform: Platform) -> None:
        self._platform = platform

    def find_registration_by_issuer(self, iss: str, *args: Any, **kwargs: Any) -> Registration:
        return registration_of(self._platform)

    def find_deployment(self, iss: str, deployment_id: str) -> Deployment | None:
        known = self._platform.deployment_ids
        if known and str(deployment_id) not in known and not dialect_of(self._platform.kind).many_deployments:
            return None
        return Deployment().set_deployment_id(deployment_id)

    def find_registration_by_params(self, iss: str, client_id: str, *args: Any, **kwargs: Any) -> Registration:
        return self.find_registration_by_issuer(iss)

    def find_deployment_by_params(
        self, iss: str, deployment_id: str, client_id: str, *args: Any, **kwargs: Any
    ) -> Deployment | None:
        return self.find_deployment(iss, deployment_id)


def _library_request() -> FlaskRequest:
    # The library would keep whole launches in the session, and they hold the person's key to the LMS. Let it drop them.
    return FlaskRequest(session={})


def begin_login(platform: Platform, storage_target: str | None) -> tuple[Handshake, str]:
    """Answer this request's login initiation. Returns the handshake, and where in the LMS the browser goes next."""
    login = FlaskOIDCLogin(_library_request(), _OnePlatform(platform))
    try:
        url: str = login.get_redirect_object(launch_url()).get_redirect_url()
    except OIDCException as error:
        raise unverified(_("the login is incomplete ({error})", error=error)) from None
    sent = dict(parse_qsl(urlsplit(url).query))
    if own_query := urlsplit(platform.auth_url).query:
        url += f"&{own_query}"
    return handshakes.begin(platform, sent["state"], sent["nonce"], storage_target), url


class Launch(FlaskMessageLaunch):
    """This request's launch."""

    def __init__(self, handshake: Handshake) -> None:
        super().__init__(_library_request(), _OnePlatform(handshake.platform))
        self._handshake = handshake
        self._platform = handshake.platform

    def verified_claims(self) -> Claims:
        try:
            return Claims.model_validate(self.validate().get_launch_data())
        except (jwt.ExpiredSignatureError, jwt.ImmatureSignatureError):
            raise unverified(_("its time is wrong, so check the clocks of the LMS and of CourseLens")) from None
        except (LtiException, jwt.PyJWTError) as error:
            raise unverified(f"“{error}”") from None
        except ValidationError as error:
            raise unverified(
                _("the claim {claim} is missing or malformed", claim=str(error.errors()[0]["loc"][0]))
            ) from None

    def validate_state(self) -> Self:
        if not self._handshake.began_here():
            raise LaunchRefused(
                _("This launch did not start in this browser"),
                _("Allow cookies for CourseLens, then go back to the course page and open it again."),
            )
        handshakes.spend(self._handshake)
        return self

    def validate_jwt_format(self) -> Self:
        # The library takes any JSON for a token, and breaks on it later.
        jwt.decode(self._get_id_token(), options={"verify_signature": False})
        super().validate_jwt_format()
        return self

    def validate_nonce(self) -> Self:
        if self._get_jwt_body().get("nonce") != self._handshake.nonce:
            raise LtiException("The nonce is not this login's")
        return self

    def get_client_id(self) -> str:
        """The library looks at the first audience only."""
        body: dict[str, Any] = dict(self._get_jwt_body())
        ours = self._platform.client_id
        if body.get("aud") not in (ours, [ours]) or body.get("azp", ours) != ours:
            raise LtiException("The token is meant for another tool")
        return ours

    def validate_jwt_signature(self) -> Self:
        token = self._get_id_token()
        jwt.decode(
            token,
            platform_key(self._platform.keys_url, jwt.get_unverified_header(token).get("kid")),
            algorithms=["RS256"],
            issuer=self._platform.issuer,
            audience=self._platform.client_id,
            leeway=CLOCK_LEEWAY_SECONDS,
            options={"require": ["exp", "iat"]},
        )
        return self


def launch_details(platform: Platform, claims: Claims) -> LaunchDetails:
    if claims.context is None:
        raise LaunchRefused(_("CourseLens works inside a course"), _("Open it from a course page."))
    dialect = dialect_of(platform.kind)
    course_id, user_id = dialect.ids(claims, claims.context, platform.origins)
    return LaunchDetails(
        platform=platform,
        context_id=claims.context.id,
        course_lms_id=course_id,
        course_title=claims.context.title or claims.context.label or "",
        copied_from=dialect.copied_from(claims),
        services=claims.model_dump(include={"ags", "nrps"}, exclude_none=True),
        user_lms_id=user_id,
        name=claims.name or "",
        email=claims.email,
        role=course_role(claims.roles),
        test_user=is_test_user(claims.roles),
        language=claims.presentation.locale if claims.presentation else None,
    )


def learn_deployment(platform: Platform, deployment_id: str) -> None:
    if deployment_id not in platform.deployment_ids:
        known = [*platform.deployment_ids, deployment_id]
        db.execute(update(Platform).where(Platform.id == platform.id).values(deployment_ids=known))

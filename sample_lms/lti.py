"""The platform's side of LTI 1.3 that is the same in every LMS: keys, signatures, logins and service tokens."""

import secrets
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from threading import Lock
from typing import Any

import jwt
import requests
from cryptography.hazmat.primitives.asymmetric import rsa

from sample_lms.school.records import Course, ToolLink, User

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
AGS_CLAIM = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
NRPS_CLAIM = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
TOOL_CONFIGURATION = "https://purl.imsglobal.org/spec/lti-tool-configuration"
PLATFORM_CONFIGURATION = "https://purl.imsglobal.org/spec/lti-platform-configuration"
MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership#"

AGS_SCOPES = LINE_ITEMS, READ_LINE_ITEMS, READ_RESULTS, SCORES = tuple(
    f"https://purl.imsglobal.org/spec/lti-ags/scope/{name}"
    for name in ("lineitem", "lineitem.readonly", "result.readonly", "score")
)
READ_MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
SCOPES = (*AGS_SCOPES, READ_MEMBERS)
TOKEN_SECONDS = 3600


class ProtocolError(Exception):
    """A request breaks the protocol. The text is the OAuth error code."""


class KeysUnreachable(Exception):
    """The tool's key set could not be fetched."""


@dataclass(eq=False, kw_only=True)
class Tool:
    name: str
    login_url: str
    launch_url: str
    keys_url: str
    redirect_urls: list[str]
    deep_linking_url: str | None = None
    custom: dict[str, str] = field(default_factory=dict)
    scopes: tuple[str, ...] = SCOPES
    client_id: str = field(default_factory=lambda: secrets.token_hex(8))
    deployment_id: str = "1"
    active: bool = True

    @classmethod
    def from_registration(cls, asked: Mapping[str, Any]) -> "Tool":
        """Raises KeyError if the registration lacks something that every platform needs."""
        details = asked[TOOL_CONFIGURATION]
        launch_url = details["target_link_uri"]
        pickers = [each for each in details.get("messages", []) if each["type"] == "LtiDeepLinkingRequest"]
        return cls(
            name=asked["client_name"],
            login_url=asked["initiate_login_uri"],
            launch_url=launch_url,
            keys_url=asked["jwks_uri"],
            redirect_urls=asked["redirect_uris"],
            deep_linking_url=pickers[0].get("target_link_uri", launch_url) if pickers else None,
            custom=details.get("custom_parameters", {}),
            scopes=tuple(scope for scope in SCOPES if scope in asked.get("scope", "").split()),
        )


@dataclass(frozen=True)
class Launch:
    tool: Tool
    course: Course
    user: User
    link: ToolLink | None
    """None when the user is to choose content."""

    @property
    def target(self) -> str:
        return self.link.url if self.link else self.tool.deep_linking_url or self.tool.launch_url


@dataclass(frozen=True)
class Post:
    """A form that the browser sends on by itself."""

    url: str
    fields: dict[str, str]


@dataclass(frozen=True)
class ServiceToken:
    tool: Tool
    scopes: tuple[str, ...]
    expires_at: float


_KEY_LOCK = Lock()


def _signing_key(key_id: str) -> rsa.RSAPrivateKey:
    """Launches that come together must not each make one."""
    with _KEY_LOCK:
        return _generated_key(key_id)


@cache
def _generated_key(key_id: str) -> rsa.RSAPrivateKey:
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def _download(url: str) -> Any:
    return requests.get(url, timeout=30).json()


@dataclass(eq=False)
class LtiPlatform:
    tools: dict[str, Tool] = field(default_factory=dict)
    """By client id."""
    key_id: str = "sample-1"
    """Change it to rotate the key."""
    fetch_keys: Callable[[str], Any] = _download
    grants: dict[str, ServiceToken] = field(default_factory=dict)
    """By access token."""
    _launches: dict[str, Launch] = field(default_factory=dict)
    _tool_keys: dict[str, jwt.PyJWK] = field(default_factory=dict)

    def public_keys(self) -> dict[str, Any]:
        key = jwt.algorithms.RSAAlgorithm.to_jwk(_signing_key(self.key_id).public_key(), as_dict=True)
        return {
            "keys": [{"kty": "RSA", "alg": "RS256", "kid": self.key_id, "e": key["e"], "n": key["n"], "use": "sig"}]
        }

    def sign(self, claims: Mapping[str, Any], seconds: int) -> str:
        now = int(time.time())
        timed = {"iat": now, "exp": now + seconds, **claims}
        return jwt.encode(timed, _signing_key(self.key_id), "RS256", headers={"kid": self.key_id})

    def begin(self, launch: Launch, hint: str, issuer: str) -> Post:
        """The login initiation. The tool must hand `hint` back."""
        self._launches[hint] = launch
        fields = {
            "iss": issuer,
            "target_link_uri": launch.target,
            "login_hint": str(launch.user.id),
            "lti_message_hint": hint,
            "client_id": launch.tool.client_id,
            "lti_deployment_id": launch.tool.deployment_id,
        }
        return Post(launch.tool.login_url, fields)

    def authorise(self, asked: Mapping[str, str]) -> Launch:
        """The launch that an authentication request continues. Each is good once."""
        launch = self._launches.pop(asked.get("lti_message_hint", ""), None)
        if launch is None or asked.get("redirect_uri") not in launch.tool.redirect_urls or not asked.get("nonce"):
            raise ProtocolError("invalid_request")
        for name, expected, error in (
            ("scope", "openid", "invalid_scope"),
            ("response_type", "id_token", "unsupported_response_type"),
            ("response_mode", "form_post", "invalid_request"),
            ("client_id", launch.tool.client_id, "unauthorized_client"),
            ("login_hint", str(launch.user.id), "access_denied"),
        ):
            if asked.get(name) != expected:
                raise ProtocolError(error)
        return launch

    def verify(self, token: str, audiences: list[str]) -> tuple[Tool, dict[str, Any]]:
        """The tool that signed a token, and its claims."""
        try:
            tool = self.tools[jwt.decode(token, options={"verify_signature": False})["iss"]]
            key = self._tool_key(tool, jwt.get_unverified_header(token)["kid"])
            return tool, jwt.decode(token, key, ["RS256"], audience=audiences, leeway=60, options={"require": ["exp"]})
        except (KeyError, jwt.PyJWTError) as error:
            raise ProtocolError("invalid_client") from error

    def chosen_links(self, token: str, audience: str) -> tuple[Tool, list[dict[str, Any]]]:
        """The tool that signed a deep-linking response, and the links in it."""
        tool, claims = self.verify(token, [audience])
        if claims.get(CLAIM + "message_type") != "LtiDeepLinkingResponse":
            raise ProtocolError("invalid_request")
        return tool, [
            each for each in claims.get(DEEP_LINKING + "content_items", []) if each["type"] == "ltiResourceLink"
        ]

    def _tool_key(self, tool: Tool, key_id: str) -> jwt.PyJWK:
        if f"{tool.client_id} {key_id}" not in self._tool_keys:
            try:
                keys = jwt.PyJWKSet.from_dict(self.fetch_keys(tool.keys_url)).keys
            except OSError as error:
                raise KeysUnreachable from error
            self._tool_keys.update({f"{tool.client_id} {key.key_id}": key for key in keys})
        return self._tool_keys[f"{tool.client_id} {key_id}"]

    def issue_token(self, asked: Mapping[str, str], audiences: list[str]) -> dict[str, Any]:
        if asked.get("grant_type") != "client_credentials":
            raise ProtocolError("unsupported_grant_type")
        if asked.get("client_assertion_type") != "urn:ietf:params:oauth:client-assertion-type:jwt-bearer":
            raise ProtocolError("invalid_request")
        tool, claims = self.verify(asked.get("client_assertion", ""), audiences)
        if claims.get("sub") != tool.client_id:
            raise ProtocolError("invalid_client")
        scopes = tuple(scope for scope in asked.get("scope", "").split() if scope in tool.scopes)
        if not scopes:
            raise ProtocolError("invalid_scope")
        token = secrets.token_hex(16)
        self.grants[token] = ServiceToken(tool, scopes, time.time() + TOKEN_SECONDS)
        return {"access_token": token, "token_type": "Bearer", "expires_in": TOKEN_SECONDS, "scope": " ".join(scopes)}

    def bearer(self, token: str | None, *scopes: str) -> Tool | None:
        """The tool that holds this access token, if it is current and has one of the scopes."""
        grant = self.grants.get(token or "")
        return grant.tool if grant and grant.expires_at > time.time() and {*scopes} & {*grant.scopes} else None

"""The tool's own addresses, and the rule that every address in LTI must meet."""

import re
from ipaddress import ip_address
from urllib.parse import urlsplit

from engines.errors import UserError
from engines.messages import _
from lti_tool.core.settings import PREFIX, settings

# Strict about the host, because it ends up in a Content-Security-Policy header.
_ADDRESS = re.compile(r"https?://([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d{1,5})?([/?][^\s#]*)?", re.IGNORECASE)


def secure_address(url: str, what: str) -> str:
    """Returns the address, if it uses https or stays on this machine."""
    if not _ADDRESS.fullmatch(url):
        raise UserError(_("{what} must be a full address, such as https://lms.example.edu.", what=what))
    parts = urlsplit(url)
    if parts.scheme != "https" and not _is_loopback(parts.hostname or ""):
        raise UserError(_("{what} must start with https://, because sign-ins and grades pass through it.", what=what))
    return url


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def tool_url(path: str) -> str:
    """From the settings, never from the request: behind a proxy, that names the wrong scheme or host."""
    return secure_address(settings().url, f"{PREFIX}URL") + path


def login_url() -> str:
    return tool_url("/lti/login")


def launch_url() -> str:
    return tool_url("/lti/launch")


def keys_url() -> str:
    return tool_url("/lti/jwks")

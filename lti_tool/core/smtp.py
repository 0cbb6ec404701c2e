"""Handing a message to the mail server."""

import smtplib
import ssl
from contextlib import suppress
from email.message import EmailMessage
from urllib.parse import unquote, urlsplit

from lti_tool.core.settings import settings


def send(message: EmailMessage) -> None:
    """Does nothing where no server is set."""
    smtp_url = settings().smtp_url
    if not smtp_url:
        return
    url, tls = urlsplit(smtp_url.get_secret_value()), ssl.create_default_context()
    host, port = url.hostname or "", url.port or 0
    implicit_tls = url.scheme == "smtps"
    server = (
        smtplib.SMTP_SSL(host, port, timeout=20, context=tls) if implicit_tls else smtplib.SMTP(host, port, timeout=20)
    )
    with server:
        server.ehlo()
        # A password never travels in the clear.
        if not implicit_tls and (url.username or server.has_extn("starttls")):
            server.starttls(context=tls)
        if url.username:
            server.login(unquote(url.username), unquote(url.password or ""))
        # One bad address must not have everyone else mailed again and again.
        with suppress(smtplib.SMTPRecipientsRefused):
            server.send_message(message)

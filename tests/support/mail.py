"""A real SMTP server on loopback."""

from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller


class Inbox(list):
    refusing = False

    async def handle_DATA(self, server, session, envelope):
        if self.refusing:
            return "451 Try again later"
        self.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    def collect(self):
        """Do what the clock does, and return what it mailed: each text by its address."""
        from lti_tool.app.mail import mail_due
        from support.installation import run_jobs

        self.clear()
        mail_due()
        run_jobs(allow_failure=True)
        return {message["To"]: " ".join(message.get_content().split()) for message in self}


@pytest.fixture
def inbox(installation, monkeypatch):
    from lti_tool.core.settings import settings
    from sample_lms.server import free_port

    server = Controller(Inbox(), hostname="127.0.0.1", port=free_port(), server_hostname="localhost")
    monkeypatch.setenv("COURSELENS_SMTP_URL", f"smtp://127.0.0.1:{server.port}")
    settings.cache_clear()
    server.start()
    yield server.handler
    server.stop()

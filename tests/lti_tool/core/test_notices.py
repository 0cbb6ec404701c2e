from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from sqlalchemy import update

from lti_tool.core import notices
from lti_tool.core.courses import Person
from lti_tool.core.database import db, now
from lti_tool.core.rights import Right
from lti_tool.core.settings import settings
from sample_lms.server import free_port
from support.installation import add_course


class Inbox(list):
    async def handle_DATA(self, server, session, envelope):
        self.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


@pytest.fixture
def mail_server(installation, monkeypatch):
    server = Controller(Inbox(), hostname="127.0.0.1", port=free_port())
    monkeypatch.setenv("COURSELENS_SMTP_URL", f"smtp://127.0.0.1:{server.port}")
    settings.cache_clear()
    return server


def test_a_notice_is_mailed_once_to_those_with_its_right_even_if_the_server_was_down(mail_server):
    course = add_course("Algebra\r\nBcc: someone@example.edu")
    for name, right, active in [("lead", "publish", True), ("tutor", "grade", True), ("left", "publish", False)]:
        db.add(Person(course_id=course.id, lms_id=name, email=f"{name}@example.edu", rights=[right], active=active))
    notices.put(course.id, "held", Right.PUBLISH, "Three grades are held.", "grades/")
    with pytest.raises(ConnectionRefusedError):
        notices.mail_due()

    mail_server.start()
    try:
        db.execute(update(notices.Notice).values(mail_at=now()))
        notices.mail_due()
        notices.put(course.id, "held", Right.PUBLISH, "Two grades are held.", "grades/")
        notices.mail_due()
    finally:
        mail_server.stop()
    (message,) = mail_server.handler
    assert (message["To"], message["Bcc"]) == ("lead@example.edu", None)
    assert "Three grades are held." in message.get_content()

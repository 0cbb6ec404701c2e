"""A visit: one person's stay in one course, from a launch on. It is also where Flask's session is kept."""

import hashlib
import hmac
import json
import secrets
from collections.abc import Collection, Mapping
from datetime import datetime, timedelta

from flask import Flask, Request, Response, request
from flask.json.tag import TaggedJSONSerializer
from flask.sessions import SecureCookieSession, SessionInterface, SessionMixin
from sqlalchemy import ColumnElement, bindparam, delete, select, update
from sqlalchemy.orm import Mapped, joinedload, mapped_column, relationship

from lti_tool.core import vault
from lti_tool.core.courses import Course, CourseId, Person, PersonId
from lti_tool.core.database import Base, db, now
from lti_tool.core.platforms import Platform

COOKIE = "courselens"
BROWSER_COOKIE = "courselens-browser"
TAB_HEADER = "CourseLens-Tab"
LIFETIME = timedelta(hours=8)


class Visit(Base):
    __tablename__ = "visits"

    token_hash: Mapped[str] = mapped_column(primary_key=True)
    course_id: Mapped[CourseId]
    person_id: Mapped[PersonId]
    role: Mapped[str]
    """The course role in the launch."""
    session: Mapped[str] = mapped_column(default="{}")
    expires_at: Mapped[datetime] = mapped_column(index=True)

    course: Mapped[Course] = relationship()
    person: Mapped[Person] = relationship()


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def course_path(course_id: int) -> str:
    return f"/courses/{course_id}/"


def start_visit(person: Person, role: str) -> str:
    """Add a visit, and return the token that stands for it."""
    token = secrets.token_urlsafe(32)
    db.execute(delete(Visit).where(Visit.expires_at < now()))
    # Left to Flask-WTF, two pages that load at once would each make a CSRF token, and one page's forms would fail.
    session = json.dumps({"csrf_token": secrets.token_hex(20)})
    visit = Visit(token_hash=_hash(token), course_id=person.course_id, person=person, role=role, session=session)
    visit.expires_at = now() + LIFETIME
    db.add(visit)
    return token


def set_visit_cookie(response: Response, course_id: int, token: str) -> None:
    # The path keeps two courses in two tabs apart. Partitioned cookies pass where third-party ones are blocked.
    browser = request.cookies.get(BROWSER_COOKIE) or secrets.token_urlsafe(32)
    for name, value, path in ((COOKIE, token, course_path(course_id)), (BROWSER_COOKIE, browser, "/")):
        response.set_cookie(name, value, path=path, secure=True, httponly=True, samesite="None", partitioned=True)


def tab_key(visit: Visit) -> str | None:
    """Keeps a page in its visit after another launch has replaced the cookie. It works in this browser alone."""
    browser = request.cookies.get(BROWSER_COOKIE)
    return _signed(visit.token_hash, browser) if browser else None


def _signed(token_hash: str, browser: str) -> str:
    signature = hmac.digest(vault.derived_key("tabs"), f"{token_hash}.{browser}".encode(), "sha256")
    return f"{token_hash}.{signature.hex()}"


def _claimed_hash(request: Request) -> str | None:
    if bearer := request.authorization and request.authorization.token:
        return _hash(bearer)
    if key := request.headers.get(TAB_HEADER):
        # A bad key never falls back on the cookie, which may be another person's.
        token_hash = key.partition(".")[0]
        expected = _signed(token_hash, request.cookies.get(BROWSER_COOKIE, ""))
        return token_hash if hmac.compare_digest(key.encode(), expected.encode()) else None
    return _hash(request.cookies[COOKIE]) if COOKIE in request.cookies else None


class VisitSession(SecureCookieSession):
    visit: Visit | None = None
    hidden_tabs: Collection[str] = ()
    """The features whose tab a student does not have just now."""


class VisitSessions(SessionInterface):
    """Finds the visit by a header that our script sends, or else by its cookie."""

    _serializer = TaggedJSONSerializer()

    def __init__(self, tab_conditions: Mapping[str, ColumnElement[bool]]) -> None:
        """Every request runs the query, and building it costs more than running it."""
        query = select(Visit, *tab_conditions.values())
        query = query.where(Visit.token_hash == bindparam("token_hash"), Visit.expires_at > bindparam("now"))
        platform = joinedload(Visit.course).joinedload(Course.platform).defer(Platform.api_token)
        self._query, self._tabs = query.options(joinedload(Visit.person), platform), list(tab_conditions)

    def open_session(self, app: Flask, request: Request) -> VisitSession:
        token_hash = _claimed_hash(request) if request.path.startswith("/courses/") else None
        if not (token_hash and (row := db.execute(self._query, {"token_hash": token_hash, "now": now()}).first())):
            return VisitSession()
        visit, *shown = row
        session = VisitSession(self._serializer.loads(visit.session))
        session.visit = visit
        session.hidden_tabs = [tab for tab, is_shown in zip(self._tabs, shown, strict=True) if not is_shown]
        return session

    def save_session(self, app: Flask, session: SessionMixin, response: Response) -> None:
        if isinstance(session, VisitSession) and session.visit and session.modified:
            token_hash = session.visit.token_hash
            stored = self._serializer.dumps(dict(session))
            db.execute(update(Visit).where(Visit.token_hash == token_hash).values(session=stored))
            db.commit()

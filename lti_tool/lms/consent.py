"""A teacher's consent, for an LMS whose API works in a person's name. Without one, work on the course pauses."""

from datetime import datetime
from typing import Protocol

from sqlalchemy import select, update
from sqlalchemy.orm import Mapped, mapped_column, relationship

from engines.messages import _
from lti_tool.core import notices
from lti_tool.core.courses import Course, Person, PersonId
from lti_tool.core.database import Base, Encrypted, db, now
from lti_tool.core.rights import Right

CALLBACK_PATH = "/consent/callback"


class Grant(Base):
    """A teacher's OAuth2 tokens. The row stays, without them, when the consent ends."""

    __tablename__ = "grants"

    person_id: Mapped[PersonId] = mapped_column(primary_key=True)
    access_token: Mapped[str | None] = mapped_column(Encrypted)
    refresh_token: Mapped[str | None] = mapped_column(Encrypted)
    given_at: Mapped[datetime] = mapped_column(default=now)
    locked_until: Mapped[datetime] = mapped_column(default=now)
    """In the future while one worker renews the access token."""
    absent_since: Mapped[datetime | None]
    """While its teacher does not see the whole course, it serves only to find out whether they are back."""

    person: Mapped[Person] = relationship()

    @property
    def is_active(self) -> bool:
        return bool(self.refresh_token) and self.absent_since is None


class Authorizer(Protocol):
    @property
    def ready(self) -> bool:
        """Whether the administrator has stored the API key."""

    def address(self, state: str) -> str:
        """Where a teacher gives consent. This calls the LMS."""

    def accept(self, person: Person, code: str | None, error: str | None) -> None:
        """Turn the LMS's answer into a grant, or raise an LmsError that says why not."""

    def look_for(self, grant: Grant) -> None:
        """Use the grant again if its teacher is back in the course."""

    def revoke(self, grant: Grant) -> None:
        """Tell the LMS that the grant is no longer wanted."""


def grants_in(course: Course) -> list[Grant]:
    """The course's grants, ended ones too, newest first. Always read afresh, since other workers change them."""
    query = select(Grant).join(Person).where(Person.course_id == course.id).order_by(Grant.given_at.desc())
    return list(db.scalars(query.execution_options(populate_existing=True)))


def active_grant(course: Course) -> Grant | None:
    return next((grant for grant in grants_in(course) if grant.is_active), None)


def give(course: Course, person: Person, access_token: str, refresh_token: str) -> None:
    tokens = {"access_token": access_token, "refresh_token": refresh_token}
    db.merge(Grant(person_id=person.id, given_at=now(), absent_since=None, **tokens))
    update_pause(course)


def end(course: Course, grant: Grant) -> None:
    _change(course, grant, access_token=None, refresh_token=None, absent_since=None)


def note_presence(course: Course, grant: Grant, present: bool) -> None:
    _change(course, grant, absent_since=None if present else grant.absent_since or now())


def _change(course: Course, grant: Grant, **values: object) -> None:
    """Leaves alone a consent that has been given again since `grant` was read."""
    same = update(Grant).filter_by(person_id=grant.person_id, given_at=grant.given_at)
    db.execute(same.values(values))
    update_pause(course)


def update_pause(course: Course) -> None:
    """Pause or resume the course's automatic work, tell its teachers, and commit."""
    paused = active_grant(course) is None
    db.execute(update(Course).filter_by(id=course.id).values(paused=paused))
    text = _("Automatic work is paused, grade passback included, until a teacher connects CourseLens to the course.")
    notices.put(course.id, "consent", Right.PUBLISH, text if paused else None, "#consent")
    db.commit()

"""The material, the teacher's edits, and the map that is drawn from the two."""

import hashlib
from datetime import datetime

from sqlalchemy import ForeignKey, LargeBinary, UniqueConstraint, select
from sqlalchemy.orm import Mapped, mapped_column

from engines.concepts.records import Answer, Verdict
from lti_tool.core.courses import ActorId, CourseId, course_row
from lti_tool.core.database import Base, Record, db
from lti_tool.features.concepts.records import Concepts, Drawing
from lti_tool.lms.material import Audience


class CourseMap(Base):
    __tablename__ = "concepts_maps"

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id", ondelete="CASCADE"), primary_key=True)
    method: Mapped[str] = mapped_column(default="auto")
    verdict: Mapped[Verdict | None] = mapped_column(Record(Verdict))
    pulled_at: Mapped[datetime | None]
    drawn_at: Mapped[datetime | None]
    inherited_from: Mapped[str | None]
    """The title of the course whose edits this copy took over."""
    found: Mapped[Concepts] = mapped_column(Record(Concepts), default=Concepts(), deferred=True)
    """What the engine found in the material, before the teacher's edits."""
    found_in: Mapped[str] = mapped_column(default="")
    """A digest of that material."""
    drawing: Mapped[Drawing] = mapped_column(Record(Drawing), default=Drawing(), deferred=True)
    concepts: Mapped[int] = mapped_column(default=0)
    links: Mapped[int] = mapped_column(default=0)
    used_early: Mapped[int] = mapped_column(default=0)
    """These three count what is in the drawing, for the pages that need no more of it."""


class StoredStudy(Base):
    """The engine's slow step. It can always be built again."""

    __tablename__ = "concepts_studies"

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id", ondelete="CASCADE"), primary_key=True)
    material: Mapped[str]
    """A digest of the material that was studied."""
    concepts: Mapped[Concepts] = mapped_column(Record(Concepts))
    trained_on: Mapped[str]
    """A digest of the answers that HyperCPRL has seen."""
    data: Mapped[bytes] = mapped_column(LargeBinary, deferred=True)


class Reading(Base):
    """A page, a chapter or a file."""

    __tablename__ = "concepts_readings"
    __table_args__ = (UniqueConstraint("course_id", "lms_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[CourseId]
    lms_id: Mapped[str]
    position: Mapped[int]
    kind: Mapped[str]
    title: Mapped[str]
    url: Mapped[str]
    audience: Mapped[str]
    version: Mapped[str | None]
    """The one that was read. None has it fetched again at the next pull."""
    text: Mapped[str] = mapped_column(default="", deferred=True)
    digest: Mapped[str] = mapped_column(default="")
    characters: Mapped[int] = mapped_column(default=0)
    problem: Mapped[str | None]
    """Why it could not be read."""
    left_out: Mapped[bool] = mapped_column(default=False)
    """By the teacher."""

    @property
    def is_open(self) -> bool:
        return self.audience == Audience.EVERYONE

    @property
    def is_used(self) -> bool:
        return bool(self.characters) and not self.left_out


class Term(Base):
    """A concept that the teacher added, edited, answered about or removed. No later pull changes it."""

    __tablename__ = "concepts_terms"
    __table_args__ = (UniqueConstraint("course_id", "name"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[CourseId]
    name: Mapped[str]
    aliases: Mapped[list[str]] = mapped_column(default=list)
    removed: Mapped[bool] = mapped_column(default=False)
    added: Mapped[bool] = mapped_column(default=False)
    """Its name is the teacher's own, and was not found in material that may be hidden."""


class Ruling(Base):
    """The teacher's word on one pair of terms. A later one has a higher id."""

    __tablename__ = "concepts_rulings"
    __table_args__ = (UniqueConstraint("course_id", "prerequisite", "concept"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[CourseId]
    prerequisite: Mapped[str]
    concept: Mapped[str]
    needed: Mapped[bool | None]
    """None for a question that was skipped."""
    actor_id: Mapped[ActorId]

    @property
    def pair(self) -> tuple[str, str]:
        return self.prerequisite, self.concept


def map_of(course_id: int) -> CourseMap:
    return course_row(CourseMap, course_id)


def readings_of(course_id: int) -> dict[str, Reading]:
    """In course order, by their id in the LMS, which is the document's id in the engine."""
    in_order = select(Reading).filter_by(course_id=course_id).order_by(Reading.position)
    return {reading.lms_id: reading for reading in db.scalars(in_order)}


def terms_of(course_id: int) -> list[Term]:
    return list(db.scalars(select(Term).filter_by(course_id=course_id).order_by(Term.id)))


def rulings_of(course_id: int, of_removed_too: bool = False) -> list[Ruling]:
    """Oldest first. Those on a removed concept are kept for the day that it is restored."""
    rulings = select(Ruling).filter_by(course_id=course_id).order_by(Ruling.id)
    if not of_removed_too:
        removed = select(Term.name).filter_by(course_id=course_id, removed=True)
        rulings = rulings.where(Ruling.prerequisite.not_in(removed), Ruling.concept.not_in(removed))
    return list(db.scalars(rulings))


def answers_of(course_id: int) -> list[Answer]:
    rulings = rulings_of(course_id)
    return [Answer(each.prerequisite, each.concept, each.needed) for each in rulings if each.needed is not None]


def digest_of(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=16).hexdigest()

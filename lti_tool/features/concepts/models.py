"""The material, the teacher's edits, and the map that is drawn from the two."""

import hashlib
from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, LargeBinary, UniqueConstraint, false, select, true
from sqlalchemy.orm import Mapped, mapped_column

from engines.concepts.records import PairAnswer, Verdict
from lti_tool.core.courses import ActorId, CourseId, course_row
from lti_tool.core.database import Base, Record, db, now
from lti_tool.core.stored_messages import MessageText
from lti_tool.features.concepts.records import ConceptList, MapDifference, MapFile, MapSnapshot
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
    found: Mapped[ConceptList] = mapped_column(Record(ConceptList), default=ConceptList(), deferred=True)
    """What the engine found in the material, before the teacher's edits."""
    material_digest: Mapped[str] = mapped_column("found_in", default="")
    """A digest of that material."""
    snapshot: Mapped[MapSnapshot] = mapped_column("drawing", Record(MapSnapshot), default=MapSnapshot(), deferred=True)
    concepts: Mapped[int] = mapped_column(default=0)
    links: Mapped[int] = mapped_column(default=0)
    used_early: Mapped[int] = mapped_column(default=0)
    """These three count what is in the snapshot, for the pages that need no more of it."""
    absent_left_out: Mapped[dict[str, Any] | None]
    """What the teacher left out and the LMS no longer lists: by its id there, a digest of its title and text."""
    drafts_links: Mapped[bool] = mapped_column(default=True, server_default=true())
    """False once an import has replaced the links. The engine's then come only as questions."""
    released: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether students are shown the map."""
    pending_import: Mapped[MapFile | None] = mapped_column(Record(MapFile), deferred=True)
    """The file whose preview is open."""


class StoredAnalysis(Base):
    """The engine's analysis of the material. It is a cache, and can always be built again."""

    __tablename__ = "concepts_studies"

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id", ondelete="CASCADE"), primary_key=True)
    material: Mapped[str]
    """A digest of the material that was analysed."""
    concepts: Mapped[ConceptList] = mapped_column(Record(ConceptList))
    trained_on: Mapped[str]
    """A digest of the answers that HyperCPRL has seen."""
    data: Mapped[bytes] = mapped_column(LargeBinary, deferred=True)


class CourseDocument(Base):
    """A page, a chapter or a file."""

    __tablename__ = "concepts_readings"
    __table_args__ = (UniqueConstraint("course_id", "lms_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[CourseId]
    lms_id: Mapped[str]
    position: Mapped[int]
    kind: Mapped[str]
    title: Mapped[str]
    section: Mapped[str] = mapped_column(default="", server_default="")
    url: Mapped[str]
    audience: Mapped[str]
    version: Mapped[str | None]
    """The version that was read. If None, the next pull fetches the document again."""
    text: Mapped[str] = mapped_column(default="", deferred=True)
    digest: Mapped[str] = mapped_column(default="")
    characters: Mapped[int] = mapped_column(default=0)
    problem: Mapped[str | None] = mapped_column(MessageText)
    """Why it could not be read."""
    left_out: Mapped[bool] = mapped_column(default=False)
    """By the teacher."""

    @property
    def is_open(self) -> bool:
        return self.audience == Audience.EVERYONE

    @property
    def is_used(self) -> bool:
        return bool(self.characters) and not self.left_out


class EditedConcept(Base):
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
    core: Mapped[bool | None]
    """None leaves it to the engine."""


class StoredAnswer(Base):
    """The teacher's answer on one pair of edited concepts. A later one has a higher id."""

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


class MapChange(Base):
    """One of the teacher's edits, for as long as it can be undone."""

    __tablename__ = "concepts_changes"

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[CourseId]
    made_at: Mapped[datetime] = mapped_column(default=now, index=True)
    summary: Mapped[str] = mapped_column(MessageText)
    difference: Mapped[MapDifference] = mapped_column(Record(MapDifference), deferred=True)


def map_of(course_id: int) -> CourseMap:
    return course_row(CourseMap, course_id)


def documents_of(course_id: int) -> dict[str, CourseDocument]:
    """In course order, by their id in the LMS, which is the document's id in the engine."""
    in_order = select(CourseDocument).filter_by(course_id=course_id).order_by(CourseDocument.position)
    return {document.lms_id: document for document in db.scalars(in_order)}


def edited_concepts_of(course_id: int) -> list[EditedConcept]:
    return list(db.scalars(select(EditedConcept).filter_by(course_id=course_id).order_by(EditedConcept.id)))


def stored_answers_of(course_id: int, include_removed: bool = False) -> list[StoredAnswer]:
    """Oldest first. Those on a removed concept are kept in case it is restored."""
    answers = select(StoredAnswer).filter_by(course_id=course_id).order_by(StoredAnswer.id)
    if not include_removed:
        removed = select(EditedConcept.name).filter_by(course_id=course_id, removed=True)
        answers = answers.where(StoredAnswer.prerequisite.not_in(removed), StoredAnswer.concept.not_in(removed))
    return list(db.scalars(answers))


def answers_of(course_id: int) -> list[PairAnswer]:
    answers = stored_answers_of(course_id)
    return [PairAnswer(each.prerequisite, each.concept, each.needed) for each in answers if each.needed is not None]


def digest_of(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=16).hexdigest()

"""The class as one member of staff may see it."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import defer

from engines.practice.records import Level, Standing
from lti_tool.courses import Person
from lti_tool.database import db
from lti_tool.practice.tables import Plan, Remark, Source, sources_of
from lti_tool.rights import Right, Role


@dataclass(frozen=True)
class Row:
    student: Person
    standing: Standing
    offered: int

    @property
    def weak(self) -> list[str]:
        return [each.topic.name for each in self.standing.mastery if each.level == Level.WEAK]


class Classroom:
    def __init__(self, viewer: Person) -> None:
        self._viewer = viewer
        every = sources_of(viewer.course_id)
        self.sources = {each.id: each for each in every if each.details.visible or viewer.may(Right.HIDDEN)}
        # The LMS has no say on an upload, so it is divided as the quizzes are, or with no quiz by the course's groups.
        self._divisions = [each.details.groups for each in every if not each.upload] or [self._groups()]

    def sees(self, student: Person) -> bool:
        """Mastery blends every quiz, so the viewer must be able to see the student in each."""
        in_class = (student.course_id, student.role, student.active) == (self._viewer.course_id, Role.STUDENT, True)
        return in_class and all(self._viewer.can_see(student, groups) for groups in self._divisions)

    def rows(self) -> list[Row]:
        query = select(Person, Plan).join(Plan).where(Plan.course_id == self._viewer.course_id)
        found = db.execute(query.options(defer(Plan.advice)).order_by(Person.name, Person.id))
        return [
            Row(student, plan.standing, plan.offered) for student, plan in found if plan.standing and self.sees(student)
        ]

    def remarks(self, only_odd: bool = False) -> list[Remark]:
        """They count the whole class, in every quiz that has the question."""
        whole = {each.id for each in self.sources.values() if self._sees_all_of(each)}
        query = select(Remark).where(Remark.source_id.in_(whole)).order_by(Remark.position)
        return [
            each
            for each in db.scalars(query.where(Remark.odd) if only_odd else query)
            if whole >= set(each.finding.sources)
        ]

    def _sees_all_of(self, source: Source) -> bool:
        divisions = self._divisions if source.upload else [source.details.groups]
        return all(groups is None for groups in divisions) or self._viewer.may(Right.ALL_GROUPS)

    def _groups(self) -> tuple[str, ...] | None:
        memberships = db.scalars(select(Person.groups).filter_by(course_id=self._viewer.course_id, active=True))
        return tuple({group for groups in memberships for group in groups}) or None

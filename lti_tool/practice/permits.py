"""What a student may be offered, and which results they have been shown. Jobs and pages both ask here."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import select

from lti_tool.database import db
from lti_tool.lms.quizzes import Leave
from lti_tool.practice.tables import Permit, Source


@dataclass(frozen=True)
class Reach:
    """Ids of sources."""

    open: set[int] = field(default_factory=set)
    """Marked as practice, and the student can start it now."""
    released: set[int] = field(default_factory=set)


def reaches(sources: Sequence[Source], student_id: int | None = None) -> defaultdict[int, Reach]:
    """For each student, or just for one. Uploads are open and released to all, as the judge has shown their results."""
    by_id, now = {source.id: source for source in sources}, time.time()
    uploads = [source for source in sources if source.upload]
    found: defaultdict[int, Reach] = defaultdict(
        lambda: Reach({each.id for each in uploads if each.practice}, {each.id for each in uploads})
    )
    query = select(*Permit.__table__.columns).where(Permit.source_id.in_(by_id))
    for permit in db.execute(query if student_id is None else query.where(Permit.student_id == student_id)):
        source = by_id[permit.source_id]
        if source.details.visible and permit.rules == source.details.rules:
            if source.practice and not source.details.obstacle and _holds(permit.attempt, source, now):
                found[permit.student_id].open.add(source.id)
            if _holds(permit.review, source, now):
                found[permit.student_id].released.add(source.id)
    return found


def _holds(leave: Leave | None, source: Source, now: float) -> bool:
    return leave is not None and (source.vouched or not leave.doubtful) and (leave.until is None or now < leave.until)

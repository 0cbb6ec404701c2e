"""A student's widget as it is now: their stored advice, less anything that has closed or been withdrawn since."""

from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache

from sqlalchemy import Select, bindparam, select
from sqlalchemy.orm import defer

from lti_tool.core.courses import Person
from lti_tool.core.database import db, now
from lti_tool.features.practice.models import Plan, Reaction, sources_of
from lti_tool.features.practice.permits import reaches
from lti_tool.features.practice.records import Advice, Offer
from lti_tool.lms.quizzes import Quiz

SHOWN = 5
TRUSTED_FOR = timedelta(days=1)
"""After this long without a word from the LMS, we no longer know what it shows the student."""


@dataclass(frozen=True)
class Widget:
    plan: Plan | None
    advice: Advice | None = None
    """None while there is none that is safe to show."""
    groups: list[tuple[Quiz, list[Offer]]] = field(default_factory=list)
    """A link opens a whole quiz, so the offers are grouped by it. The best comes first."""
    dismissed: int = 0
    in_use: bool = False
    """Whether the teacher has marked anything for practice that students can see."""


@cache
def _plan_query() -> Select[Plan, Reaction]:
    query = select(Plan, Reaction).outerjoin(Reaction, Reaction.student_id == Plan.student_id)
    return query.where(Plan.student_id == bindparam("student")).options(defer(Plan.standing))


def widget_of(student: Person) -> Widget:
    found = db.execute(_plan_query(), {"student": student.id}).all()
    plan, reactions = found[0].Plan if found else None, [row.Reaction for row in found if row.Reaction]
    if not (plan and plan.advice and plan.fitted_at and plan.read_at) or now() - plan.read_at > TRUSTED_FOR:
        return Widget(plan)
    sources = sources_of(student.course_id)
    reach = reaches(sources, student.id)[student.id]
    if not reach.released.issuperset(plan.advice.informed_by):
        return Widget(plan)
    just_dismissed = {reaction.problem for reaction in reactions if reaction.given_at >= plan.fitted_at}
    offers = [each for each in plan.advice.offers if each.source in reach.open and each.problem not in just_dismissed]
    groups: dict[int, list[Offer]] = {}
    for offer in offers[:SHOWN]:
        groups.setdefault(offer.source, []).append(offer)
    details = {source.id: source.details for source in sources}
    in_use = any(source.practice and source.details.visible for source in sources)
    return Widget(plan, plan.advice, [(details[key], own) for key, own in groups.items()], len(reactions), in_use)

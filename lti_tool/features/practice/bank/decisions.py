"""What the teacher decides about questions, and taking that back."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import bindparam, select, update

from lti_tool.core.database import db, now
from lti_tool.features.practice.bank.importing import set_content
from lti_tool.features.practice.bank.models import HostedQuestion, QuestionReport
from lti_tool.features.practice.bank.records import Change, Complaint, Flag


class Decision(StrEnum):
    EXCLUDE = "exclude"
    INCLUDE = "include"
    CONFIRM = "confirm"
    """Accept what an import did."""
    KEEP = "keep"
    """The question is right as it is, whatever the results or the reports say."""
    RELEASE = "release"
    """Offer it although it is in the quizzes where it has been found so far."""


class Standing(NamedTuple):
    """The columns that decisions change."""

    excluded: bool
    change: Change | None
    flag: Flag | None
    key_confirmed: bool
    answers_from: datetime | None
    allowed_in: tuple[str, ...]


@dataclass(frozen=True)
class Outcome:
    """What an Undo needs. It travels in a form, so questions that stood alike are listed together."""

    before: list[tuple[Standing, list[int]]]
    at: datetime

    @property
    def ids(self) -> list[int]:
        return sorted(number for _, numbers in self.before for number in numbers)


_COLUMNS = [getattr(HostedQuestion, name) for name in Standing._fields]


def state_of(course_id: int, ids: Collection[int]) -> list[tuple[object, ...]]:
    """For telling whether a form is stale."""
    query = select(HostedQuestion.id, HostedQuestion.fingerprint, *_COLUMNS).filter_by(course_id=course_id)
    return [tuple(row) for row in db.execute(query.where(HostedQuestion.id.in_(ids)).order_by(HostedQuestion.id))]


def decide(course_id: int, ids: Collection[int], decision: Decision) -> Outcome:
    """Questions to which it does not apply are left alone."""
    at, chosen = now(), (HostedQuestion.course_id == course_id) & HostedQuestion.id.in_(ids)
    unsettled = select(QuestionReport.question_id, QuestionReport.complaint).filter_by(settled_at=None)
    complaints = defaultdict[int, set[str]](set)
    for number, complaint in db.execute(unsettled.join(HostedQuestion).where(chosen)):
        complaints[number].add(complaint)
    before, after, settled = defaultdict(list), [], []
    for number, found_in, *columns, allowed in db.execute(
        select(HostedQuestion.id, HostedQuestion.found_in, *_COLUMNS).where(chosen)
    ):
        excluded, change, flag, *rest = columns
        old = Standing._make((excluded, change and Change(change), flag and Flag(flag), *rest, tuple(allowed)))
        new = _decided(old, decision, found_in, Complaint.WRONG_KEY in complaints[number], at)
        answers_reports = decision in (Decision.KEEP, Decision.EXCLUDE) or old.change == Change.CHANGED != new.change
        if settles := bool(complaints[number]) and answers_reports:
            settled.append(number)
        if new != old or settles:
            before[old].append(number)
            after.append((new, [number]))
    _store(course_id, after)
    reports = update(QuestionReport).filter_by(settled_at=None).where(QuestionReport.question_id.in_(settled))
    db.execute(reports.values(settled_at=at))
    return Outcome(list(before.items()), at)


def take_back(course_id: int, outcome: Outcome) -> None:
    _store(course_id, outcome.before)
    ours = select(HostedQuestion.id).filter_by(course_id=course_id)
    settled = update(QuestionReport).filter_by(settled_at=outcome.at).where(QuestionReport.question_id.in_(ours))
    db.execute(settled.values(settled_at=None))


def swap_versions(row: HostedQuestion) -> None:
    """Go back to the version that students had or, after that, forward again to the unconfirmed one."""
    if other := row.earlier_content:
        row.earlier_content, row.change = row.content, None if row.change else Change.CHANGED
        set_content(row, other, other.fingerprint)


def _decided(old: Standing, decision: Decision, found_in: Sequence[str], disputed: bool, at: datetime) -> Standing:
    match decision:
        case Decision.EXCLUDE | Decision.INCLUDE:
            return old._replace(excluded=decision == Decision.EXCLUDE)
        case Decision.CONFIRM if old.change == Change.CHANGED and (old.flag or disputed):
            # This is the correction. The quizzes' old results would flag it again.
            return old._replace(change=None, flag=None, key_confirmed=True, answers_from=at)
        case Decision.CONFIRM:
            return old._replace(change=None)
        case Decision.KEEP if old.flag or disputed:
            return old._replace(flag=None, key_confirmed=True)
        case Decision.RELEASE:
            return old._replace(allowed_in=tuple(sorted({*old.allowed_in, *found_in})))
    return old


def _store(course_id: int, standings: Sequence[tuple[Standing, Sequence[int]]]) -> None:
    if rows := [{**each._asdict(), "question": number} for each, numbers in standings for number in numbers]:
        ours = update(HostedQuestion).filter_by(course_id=course_id)
        db.connection().execute(ours.where(HostedQuestion.id == bindparam("question")), rows)

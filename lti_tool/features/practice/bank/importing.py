"""Storing an export. Questions keep their history, and no student gets anything that the teacher has not opened."""

import secrets
from collections import defaultdict
from collections.abc import Mapping, Sequence

from sqlalchemy import select
from sqlalchemy.orm import defer

from engines.errors import UserError
from engines.messages import _
from engines.questions.records import Question
from lti_tool.core.database import db, insert_missing
from lti_tool.features.practice.bank.edits import Version, find_edits
from lti_tool.features.practice.bank.exported import Export, Exported, Place, distinct_questions, is_topic
from lti_tool.features.practice.bank.models import Category, HostedImage, HostedQuestion, Membership
from lti_tool.features.practice.bank.records import Change, ImportReport
from lti_tool.features.practice.models import lock_student_states

MAX_QUESTIONS = 20_000
_BROKEN_KEPT = 500


def store_exports(course_id: int, exports: Sequence[Export], from_lms: bool = False) -> list[ImportReport]:
    """Files that come together are one export, and the first one's report counts the questions of them all."""
    exported = distinct_questions(exports)
    lock_student_states(course_id)
    merge = _Merge(course_id, exported, exports, from_lms)
    counts, reports = (merge.new, merge.changed, len(exported) - merge.new - merge.changed, merge.missing), []
    for _unused, bank in exports:
        for name, image in bank.images.items():
            row = {"course_id": course_id, "name": name, "media_type": image.media_type, "content": image.content}
            insert_missing(HostedImage, [row])
        left_out, broken = tuple(bank.left_out.most_common()), tuple(bank.broken[:_BROKEN_KEPT])
        reports.append(ImportReport(*counts, left_out, broken, len(bank.broken)))
        counts = 0, 0, 0, 0
    return reports


def set_content(row: HostedQuestion, question: Question, fingerprint: str) -> None:
    row.former_keys = sorted({*row.former_keys, *row.lms_keys} - set(question.attempt_keys))
    row.content, row.fingerprint, row.lms_keys = question, fingerprint, list(question.attempt_keys)
    row.kind, row.text, row.from_lms = question.kind, question.text, False


class _Merge:
    def __init__(
        self, course_id: int, exported: Mapping[str, Exported], exports: Sequence[Export], from_lms: bool
    ) -> None:
        self._course_id, self.new, self.changed, self.missing = course_id, 0, 0, 0
        categories = db.scalars(select(Category).filter_by(course_id=course_id))
        self._categories = {Place((*each.parents, each.name), each.is_quiz): each for each in categories}
        places = {each.id: place for place, each in self._categories.items()}
        self._members = defaultdict[int, dict[Place, Membership]](dict)
        for each in db.scalars(select(Membership).where(Membership.category_id.in_(places))):
            self._members[each.question_id][places[each.category_id]] = each
        rows = select(HostedQuestion).filter_by(course_id=course_id).options(defer(HostedQuestion.content))
        stored = {each.fingerprint: each for each in db.scalars(rows)}

        kept = {fingerprint: stored.pop(fingerprint) for fingerprint in exported if fingerprint in stored}
        edits = find_edits(
            [self._stored_version(each) for each in stored.values()],
            [_exported_version(*each) for each in exported.items() if each[0] not in kept],
            self._repeated(kept, exported),
        )
        kept |= {after: stored.pop(before) for after, before in edits.items()}
        if len(stored) + len(exported) > MAX_QUESTIONS:
            raise UserError(
                _("A course can have {most} questions at most. Export fewer categories.", most=MAX_QUESTIONS)
            )
        repeated = self._repeated(kept, exported)
        self._places = dict.fromkeys(place for each in exported.values() for place in each.places)
        for place in self._places:
            self._add_category(place, exports)
        for row in stored.values():
            self._note_absence(row, repeated)
        merged = [(self._merge(kept.get(each), each, exported[each]), exported[each]) for each in exported]
        for row, _unused in merged:
            row.from_lms |= from_lms
        db.flush()
        for row, question in merged:
            self._place(row, question)
        db.flush()

    def _stored_version(self, row: HostedQuestion) -> Version:
        return Version(row.fingerprint, row.name, row.text, row.id_number, row.lms_keys, list(self._members[row.id]))

    def _repeated(self, kept: Mapping[str, HostedQuestion], exported: Mapping[str, Exported]) -> set[Place]:
        """The categories of which this is a newer export, rather than a file with more questions for them."""
        return {
            place for each, row in kept.items() for place in exported[each].places if place in self._members[row.id]
        }

    def _add_category(self, place: Place, exports: Sequence[Export]) -> None:
        if place not in self._categories:
            *parents, name = place.path
            kind = {"is_quiz": place.is_quiz, "is_topic": is_topic(place, exports)}
            self._categories[place] = Category(course_id=self._course_id, name=name, parents=parents, **kind)
            db.add(self._categories[place])
        self._categories[place].deleted_at = None

    def _was_opened(self, place: Place) -> bool:
        return bool(self._categories[place].opens_at or self._categories[place].was_open)

    def _note_absence(self, row: HostedQuestion, repeated: set[Place]) -> None:
        """It may have been deleted, or moved to an exam's pool, so it is withheld until the teacher says."""
        members = self._members[row.id]
        for place in [each for each in members if each in repeated and members[each].exported]:
            if place.is_quiz and len(members) > 1:
                db.delete(members.pop(place))
            else:
                self.missing += row.change != Change.MISSING
                members[place].exported, row.change = False, Change.MISSING

    def _merge(self, row: HostedQuestion | None, fingerprint: str, exported: Exported) -> HostedQuestion:
        question, before = exported.question, list(self._members[row.id]) if row else []
        was_opened = any(map(self._was_opened, before))
        joined = [place for place in exported.places if place not in before]
        joins_opened = any(map(self._was_opened, joined))
        if row is None:
            self.new += 1
            problem, change = f"hosted-{secrets.token_hex(8)}", Change.NEW if joins_opened else None
            row = HostedQuestion(course_id=self._course_id, problem=problem, change=change, lms_keys=[], former_keys=[])
            set_content(row, question, fingerprint)
            db.add(row)
        else:
            if row.change == Change.MISSING:
                # Its absence may have hidden a change that was never confirmed.
                row.change = Change.NEW if was_opened else None
            if row.fingerprint != fingerprint:
                self.changed += 1
                _edit(row, question, fingerprint, was_opened or joins_opened)
            elif not row.change and (joins_opened or (was_opened and not all(each.is_quiz for each in joined))):
                row.change = Change.MOVED
        row.lms_keys = list(dict.fromkeys([*exported.keys, *row.lms_keys]))
        row.name, row.tags, row.id_number = question.name, exported.tags, question.id_number
        return row

    def _place(self, row: HostedQuestion, exported: Exported) -> None:
        members = self._members[row.id]
        for place, member in members.items():
            if place in exported.places:
                member.exported = True
            elif place in self._places:
                db.delete(member)
        for place in exported.places:
            if place not in members:
                db.add(Membership(category_id=self._categories[place].id, question_id=row.id))


def _edit(row: HostedQuestion, question: Question, fingerprint: str, needs_confirming: bool) -> None:
    if row.change == Change.CHANGED and row.earlier_content and row.earlier_content.fingerprint == fingerprint:
        row.change = None
    elif needs_confirming and row.change in (None, Change.MOVED):
        row.change, row.earlier_content = Change.CHANGED, row.content
    set_content(row, question, fingerprint)
    row.key_confirmed, row.held_back, row.found_in = False, True, []


def _exported_version(fingerprint: str, exported: Exported) -> Version:
    question = exported.question
    return Version(fingerprint, question.name, question.text, question.id_number, exported.keys, exported.places)

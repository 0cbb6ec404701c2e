"""Keeping the marks of an answer that has left the LMS, without its text, in case it comes back."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import delete, select

from lti_tool.core.database import db, now
from lti_tool.features.comments.anonymity import KeyedHasher
from lti_tool.features.comments.carry_over import AnswerRow
from lti_tool.features.comments.models import GRACE, AbsentMarks

_MARKS = ("corrections", "handled", "own_marks")


def _key(keys: KeyedHasher, row: Mapping[Any, Any], questions: Mapping[str, str]) -> str:
    """By the question's wording, because a restored survey's questions have new ids."""
    return keys.of("marks", row["author_id"], questions.get(row["question"], ""), row["text"])


def keep(survey_id: int, deleted: Iterable[Mapping[Any, Any]], questions: Mapping[str, str]) -> None:
    keys = KeyedHasher(survey_id)
    for row in deleted:
        if any((marks := {name: row[name] for name in _MARKS}).values()):
            key, until = _key(keys, row, questions), now() + GRACE
            db.add(AbsentMarks(survey_id=survey_id, author_id=row["author_id"], key=key, delete_at=until, **marks))


def give_back(survey_id: int, new: Iterable[AnswerRow], questions: Mapping[str, str]) -> list[AnswerRow]:
    """Mark the answers that are back. Their corrections are only returned, as a repeat may have a later one."""
    kept = defaultdict(list)
    for marks in db.scalars(select(AbsentMarks).filter_by(survey_id=survey_id)):
        kept[marks.key].append(marks)
    keys, corrections = KeyedHasher(survey_id), []
    for row in new if kept else ():
        if same := kept.get(_key(keys, row, questions)):
            marks = same.pop()
            row["handled"], row["own_marks"] = marks.handled, marks.own_marks
            corrections.append(row | {"corrections": marks.corrections})
            db.delete(marks)
    return corrections


def drop_named(survey_id: int) -> None:
    """In a survey that has been made anonymous, these would join a text to its author."""
    db.execute(delete(AbsentMarks).where(AbsentMarks.survey_id == survey_id, AbsentMarks.author_id.is_not(None)))

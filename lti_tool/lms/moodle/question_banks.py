"""The course's question banks, which only the plugin can read. It writes each question as Moodle's export does."""

import html
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any
from xml.sax.saxutils import escape

from engines.errors import UserError
from engines.messages import _
from lti_tool.core.lms_errors import LmsError, LmsNotFound
from lti_tool.core.question_banks.limits import MAX_QUESTIONS, MAX_TEXT_BYTES, MB
from lti_tool.core.question_banks.reader import read_bank
from lti_tool.core.question_banks.records import Bank
from lti_tool.lms.moodle.client import Call
from lti_tool.lms.moodle.course_client import CourseClient
from lti_tool.lms.question_banks import ExamQuestions, Source, Sources

Record = Mapping[str, Any]
_WITHHELD = _(
    "Moodle does not let CourseLens read questions. Ask your Moodle administrator to allow "
    "local/courselens:readquestions."
)
_QUESTIONS_AT_ONCE = 50
"""Their images come with them, and PHP holds a whole reply in memory."""


class MoodleBanks:
    def __init__(self, course: CourseClient) -> None:
        self._course = course

    def sources(self) -> Sources:
        if (listed := self._listing()) is None:
            return Sources(unavailable=(_WITHHELD,))
        found = [
            Source(
                str(each["id"]),
                " › ".join((each["place"], *path)),
                is_quiz=False,
                count=len(each["questionids"]),
                activity_url=each["url"],
            )
            for each, path in _with_paths(listed["categories"])
        ]
        return Sources(tuple(sorted(found, key=lambda source: source.title.casefold())))

    def read(self, source_ids: Sequence[str]) -> Bank:
        if (listed := self._listing()) is None:
            raise LmsError(_WITHHELD)
        categories = {str(each["id"]): (each, path) for each, path in _with_paths(listed["categories"])}
        if not set(source_ids) <= set(categories):
            raise LmsNotFound(_("One of these categories is empty now, or no longer in the course."))
        chosen = [categories[each] for each in dict.fromkeys(source_ids)]
        if sum(len(category["questionids"]) for category, __ in chosen) > MAX_QUESTIONS:
            raise LmsError(_("That is more than {limit} questions. Choose fewer categories.", limit=MAX_QUESTIONS))
        pieces, size = [], 0
        for category, path in chosen:
            name = escape("/".join(each.replace("/", "//") for each in ("$course$", "top", *path)))
            pieces.append(f'<question type="category"><category><text>{name}</text></category></question>')
            for exported in self._export(sorted(category["questionids"])):
                pieces += exported.values()
                if (size := size + sum(map(len, exported.values()))) > MAX_TEXT_BYTES:
                    raise LmsError(
                        _("These questions come to over {size} MB. Choose fewer categories.", size=MAX_TEXT_BYTES // MB)
                    )
        return _bank(pieces)

    def exam_questions(self) -> ExamQuestions | None:
        if (listed := self._listing()) is None:
            return None
        asked = sorted({each for quiz in listed["quizzes"] for each in quiz["questionids"]})
        keys: dict[int, list[str]] = defaultdict(list)
        accounted = 0
        for exported in filter(None, self._export(asked)):
            try:
                bank = _bank(list(exported.values()))
            except UserError:
                continue
            for question in bank.questions:
                keys[int(question.lms_id or 0)] += question.attempt_keys
            # A kind that we don't host can't be offered, so it needs no key.
            accounted += bank.left_out.total() + sum(bool(keys.get(each)) for each in exported)
        by_quiz = {
            str(quiz["id"]): tuple(sorted({key for each in quiz["questionids"] for key in keys[each]}))
            for quiz in listed["quizzes"]
        }
        return ExamQuestions(by_quiz, complete=accounted >= len(asked))

    def _listing(self) -> Record | None:
        call = Call("local_courselens_get_question_sources", {"courseid": self._course.id}, raw=True, optional=True)
        listed: Record | None = next(self._course.fetch([call]))
        return listed

    def _export(self, ids: Sequence[int]) -> Iterator[dict[int, str]]:
        """A few at a time. Those in a bank that the service account may not read are left out."""
        batches = (ids[start : start + _QUESTIONS_AT_ONCE] for start in range(0, len(ids), _QUESTIONS_AT_ONCE))
        which = ({"courseid": self._course.id, "questionids": batch} for batch in batches)
        calls = [Call("local_courselens_export_questions", each, raw=True) for each in which]
        for reply in self._course.fetch(calls, size=1):
            yield {each["id"]: each["xml"] for each in reply}


def _with_paths(categories: Sequence[Record]) -> Iterator[tuple[Record, tuple[str, ...]]]:
    """Those that hold a question. Each bank's root, which Moodle calls “top”, is not in the path.

    A path is all that tells categories apart once they are read, so the younger of two namesakes gets a number.
    """
    named = {each["id"]: each for each in categories if each["parent"] or each["questionids"]}
    children: dict[int | None, list[Record]] = defaultdict(list)
    for __, each in sorted(named.items()):
        children[each["parent"] if named.get(each["parent"], {}).get("parent") else None].append(each)

    def below(parent: int | None, above: tuple[str, ...]) -> Iterator[tuple[Record, tuple[str, ...]]]:
        taken = set[str]()
        for category in children[parent]:
            own = html.unescape(category["name"]).strip()
            names = (own if number == 1 else f"{own} ({number})" for number in count(1))
            taken.add(name := next(each for each in names if each not in taken))
            if category["questionids"]:
                yield category, (*above, name)
            yield from below(category["id"], (*above, name))

    return below(None, ())


def _bank(pieces: Sequence[str]) -> Bank:
    return read_bank(f"<quiz>{''.join(pieces)}</quiz>".encode(), _("Moodle's question bank"))

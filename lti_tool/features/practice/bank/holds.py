"""Holding back the hosted questions that are also in a quiz that is not for practice."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import bindparam, select, update

from engines.messages import _
from lti_tool.core import notices
from lti_tool.core.database import db, now
from lti_tool.core.rights import Right
from lti_tool.features.practice.bank.exported import owner_of
from lti_tool.features.practice.bank.models import Category, HostedQuestion, Membership
from lti_tool.features.practice.bank.offering import in_category
from lti_tool.features.practice.bank.quiz_matching import identities, possible_copies
from lti_tool.features.practice.models import ProblemSource, Question, lock_student_states, practice_of, sources_of

_NOTICE = _("Some questions that you opened are held back, because they are also in a quiz that is not for practice.")
_UNSEEN = _("CourseLens can't see the questions of a quiz, so students may be practising them.")


def has_bank(course_id: int) -> bool:
    return db.scalar(select(HostedQuestion.id).filter_by(course_id=course_id).limit(1)) is not None


def update_holds(course_id: int, quizzes_read: bool = False) -> bool:
    """Returns whether any hold changed. A question that has just been imported stays held until `quizzes_read`."""
    lock_student_states(course_id)
    if changes := _changes(course_id, quizzes_read):
        db.connection().execute(update(HostedQuestion).where(HostedQuestion.id == bindparam("question")), changes)
    update_notice(course_id)
    return bool(changes)


def check_holds(course_id: int) -> bool:
    """The same, for when a change is unlikely. It looks without the lock, which students' answers would wait for."""
    db.commit()
    if _changes(course_id, quizzes_read=False):
        return update_holds(course_id)
    update_notice(course_id)
    return False


def _changes(course_id: int, quizzes_read: bool) -> list[dict[str, object]]:
    hosted, changes = identities(course_id), []
    if hosted:
        sources, categories = _quizzes_not_for_practice(course_id)
        texts, sources_by_key = _questions_in(course_id, sources)
        in_exports = _members_of(course_id, sources, categories)
        # A quiz's own copy of a question can differ a little from the bank's, which gives it away all the same.
        for each in (each for each in hosted if each.problem in in_exports):
            for key in each.keys or [each.problem]:
                texts[key] = texts.get(key) or each.wording
                sources_by_key[key] |= in_exports[each.problem]
        copies = possible_copies(hosted, texts)
        states = HostedQuestion.held_back, HostedQuestion.found_in, HostedQuestion.allowed_in
        stored = select(HostedQuestion.id, HostedQuestion.problem, *states).filter_by(course_id=course_id)
        for number, problem, held, found_before, allowed in db.execute(stored).all():
            found = sorted(in_exports[problem].union(*(sources_by_key[key] for key in copies[problem])))
            unchecked = held and not found_before and not quizzes_read
            hold = not set(found) <= set(allowed)
            if not unchecked and (hold, found) != (held, found_before):
                changes.append({"question": number, "held_back": hold, "found_in": found})
    return changes


def update_notice(course_id: int) -> None:
    opened = select(HostedQuestion.found_in).where(in_category(Category.opens_at.is_not(None)))
    held = any(db.scalars(opened.filter_by(course_id=course_id, held_back=True, excluded=False)))
    notices.put(course_id, "practice.held", Right.EDIT, _NOTICE if held else None, "practice/bank/questions?show=held")
    notices.put(course_id, "practice.unseen", Right.EDIT, _UNSEEN if unaccepted(course_id) else None, "practice/bank")


def knows_pools(course_id: int) -> bool:
    """Whether the holds are exact: the LMS lists all that its quizzes can draw, under keys that our questions have."""
    from_file = select(HostedQuestion.id).filter_by(course_id=course_id, from_lms=False).limit(1)
    return practice_of(course_id).pools_known and db.scalar(from_file) is None


def unseen_quizzes(course_id: int) -> list[ProblemSource]:
    """Those that are not for practice, and that we can't look into, as with a password in Moodle."""
    listed = practice_of(course_id).quiz_keys or {}
    sources = _quizzes_not_for_practice(course_id)[0]
    return [
        each for each in sources if not (each.preview or each.details.id in listed or each.details.total_marks == 0)
    ]


def unaccepted(course_id: int) -> list[ProblemSource]:
    """The unseen quizzes that have come or changed since the teacher last opened a category, while any is open."""
    opened = select(Category.id).filter_by(course_id=course_id).where(Category.opens_at.is_not(None)).limit(1)
    return [each for each in unseen_quizzes(course_id) if not each.unseen_accepted] if db.scalar(opened) else []


def reference(quiz: ProblemSource | Category) -> str:
    """As `HostedQuestion.found_in` has it."""
    return f"{'category' if isinstance(quiz, Category) else 'source'} {quiz.id}"


def _quizzes_not_for_practice(course_id: int) -> tuple[list[ProblemSource], list[Category]]:
    """A quiz that is both in the course and in an export is for practice if either says so."""
    sources = [each for each in sources_of(course_id) if not each.upload]
    # A deleted category still says what its quiz asks.
    categories = db.scalars(select(Category).filter_by(course_id=course_id, is_quiz=True)).all()
    opened = [each for each in categories if each.opens_at and each.opens_at <= now()]
    titles = Counter(each.details.title for each in sources)
    marked = {each.name for each in opened} | {each.details.title for each in sources if each.practice}
    marked = {title for title in marked if titles[title] == 1}
    return (
        [each for each in sources if not each.practice and each.details.title not in marked],
        [each for each in categories if each not in opened and each.name not in marked],
    )


def _questions_in(course_id: int, sources: Sequence[ProblemSource]) -> tuple[dict[str, str], dict[str, set[str]]]:
    """Each key's text, where we have it, and the quizzes that have it."""
    by_id, listed = {each.id: reference(each) for each in sources}, practice_of(course_id).quiz_keys or {}
    texts, found = {}, defaultdict(set)
    for source in sources:
        for key in listed.get(source.details.id, ()):
            texts[key] = ""
            found[key].add(reference(source))
    seen = select(Question.source_id, Question.key, Question.problem).where(Question.source_id.in_(by_id))
    for source_id, key, problem in db.execute(seen):
        texts[key] = problem.text
        found[key].add(by_id[source_id])
    return texts, found


def _members_of(course_id: int, sources: Iterable[ProblemSource], quizzes: Iterable[Category]) -> dict[str, set[str]]:
    """The problems that an export puts in these quizzes, or in a category that Moodle keeps inside one of them."""
    by_id, found = {each.id: reference(each) for each in quizzes}, defaultdict(set)
    by_title = {each.details.title: reference(each) for each in sources}
    for each in db.scalars(select(Category).filter_by(course_id=course_id, is_quiz=False)):
        if quiz := by_title.get(owner_of([*each.parents, each.name][0])):
            by_id[each.id] = quiz
    members = select(HostedQuestion.problem, Membership.category_id).join(Membership)
    for problem, category_id in db.execute(members.where(Membership.category_id.in_(by_id))):
        found[problem].add(by_id[category_id])
    return found

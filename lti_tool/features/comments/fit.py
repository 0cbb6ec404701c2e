"""Running the engine on a stored survey, and storing what it finds. Only the workers import this."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, select, update

from engines.comments import engine
from engines.comments.records import LABELS, Comment, Kind, Survey, Triage
from engines.errors import TooFewLabels
from engines.messages import _, sentences
from engines.progress import Progress
from engines.text import cache
from lti_tool.core.database import db
from lti_tool.features.comments import alerts, wording
from lti_tool.features.comments.marks import split_corrections, teaching
from lti_tool.features.comments.models import IS_PRESENT, StoredSurvey, Summary, SurveyAnswer
from lti_tool.features.comments.storage import chunks, lock, lock_unchanged
from lti_tool.features.comments.topics import filed_under
from lti_tool.privacy.vectors import erase_comment_vectors

_FILING = ("theme", "remarks", "filed_under", "names_person", "nothing_to_add")
_RESULTS = (*LABELS, "handled", "reason", "priority", "rank", "representative", "copies", *_FILING)


def _comments(survey: StoredSurvey, which: ColumnElement[bool]) -> dict[str, Comment]:
    """By their ids, in order."""
    surveys = db.scalars(select(StoredSurvey).filter_by(course_id=survey.course_id))
    questions = {each.id: each.questions for each in surveys}
    names = ("id", "survey_id", "text", "response", "question", "corrections", "handled", "own_marks")
    query = select(*(getattr(SurveyAnswer, name) for name in names)).where(which).order_by(SurveyAnswer.id)
    comments = {}
    for row in db.execute(query):
        target, own = questions.get(row.survey_id, {}).get(row.question, ""), dict(row.own_marks or {})
        handled = own.pop("handled", None) is None and row.handled
        labels, themes = split_corrections(row.corrections)
        comments[row.id] = Comment(row.text, row.response, target, labels, handled, own, themes)
    db.commit()
    return comments


@contextmanager
def _engine_input(survey: StoredSurvey) -> Iterator[tuple[list[str], Survey]]:
    """The answers' ids and the survey. Afterwards it erases the vectors of answers that were deleted meanwhile."""
    ours = SurveyAnswer.survey_id == survey.id
    edits = survey.edits
    own, examples = _comments(survey, ours), _comments(survey, teaching(survey) & ~ours)
    in_course = select(SurveyAnswer.id).join(StoredSurvey).where(StoredSurvey.course_id == survey.course_id)
    try:
        yield list(own), Survey(list(own.values()), [each for each in examples.values() if each.labels], edits=edits)
    finally:
        left = set(db.scalars(in_course))
        erase_comment_vectors(comment.text for key, comment in (own | examples).items() if key not in left)
        db.commit()


def urgent_among(
    survey: StoredSurvey, questions: Mapping[str, str], answers: Sequence[tuple[str, str]]
) -> set[tuple[str, str]]:
    """By the shipped model or by what staff have taught it. The answers stay in memory."""
    if not answers:
        return set()
    comments = [Comment(text, target=questions.get(question, "")) for question, text in answers]
    examples = list(_comments(survey, teaching(survey)).values())
    given = [Survey(comments), Survey(comments, examples)] if examples else [Survey(comments)]
    with cache.read_only():
        judged = (pair for each in given for pair in zip(answers, engine.triage(each).results, strict=True))
        return {answer for answer, found in judged if "urgent" in found.labels}


def sort(survey: StoredSurvey, progress: Progress) -> None:
    """Label and rank the answers, with those of the teacher's clicks that came meanwhile."""
    revision, method, verdict = survey.revision, survey.method, survey.verdict
    predictions = survey.predictions
    with _engine_input(survey) as (ids, given):
        if not ids:
            triage, source, caveat = Triage([], [], [], {}, tuned=True), "", None
        else:
            source, caveat = hashlib.sha256(repr((ids, method, verdict)).encode()).hexdigest(), None
            try:
                triage = engine.triage(given, method, verdict, predictions.get(source), progress=progress)
            except TooFewLabels as error:
                # The labels that it was chosen with can be deleted, and the answers must be sorted all the same.
                triage, caveat = (
                    engine.triage(given, progress=progress),
                    sentences(str(error), _("Until then, auto is used.")),
                )
    by_method = {name: list(map(float, each)) for name, each in triage.predictions.items()}
    still_there = select(StoredSurvey.revision).where(StoredSurvey.id == survey.id, IS_PRESENT)
    while (latest := db.scalar(still_there)) is not None:
        if _write(survey, latest, ids, triage):
            survey.predictions = {source: by_method} if by_method and not caveat else {}
            survey.caveat, survey.sorted_revision = caveat or (None if triage.tuned else wording.UNTUNED_NOTE), revision
            return


def _write(survey: StoredSurvey, revision: int, ids: Sequence[str], triage: Triage) -> bool:
    """Store the results a part at a time. False if a click or a pull came between, so that they must be redone."""
    stored = _stored(survey)
    results = _results(ids, triage, stored)
    changed = [each for key, each in results.items() if any(each[name] != stored[key][name] for name in _RESULTS)]
    # PostgreSQL records which rows were written together, so new answers are never written alone.
    if changed and survey.details and any(row["reason"] is None for row in stored.values()):
        changed = list(results.values())
    for some in chunks(changed):
        db.commit()
        if not lock_unchanged(survey.id, revision):
            return False
        db.execute(update(SurveyAnswer), some)
        unhandled_urgent = (stored[each["id"]] for each in some if each["urgent"] and not each["handled"])
        if authors := {row["author_id"] for row in unhandled_urgent if not row["urgent"]}:
            alerts.mail_again(survey, authors)
    if not lock_unchanged(survey.id, revision):
        return False
    survey.summary = _summary(ids, triage) if len(results) == len(ids) else Summary()
    return True


def _stored(survey: StoredSurvey) -> dict[str, Mapping[Any, Any]]:
    columns = [getattr(SurveyAnswer, name) for name in ("id", "author_id", "corrections", "own_marks", *_RESULTS)]
    return {row["id"]: row for row in db.execute(select(*columns).filter_by(survey_id=survey.id)).mappings()}


def _results(ids: Sequence[str], triage: Triage, stored: Mapping[str, Mapping[Any, Any]]) -> dict[str, dict[str, Any]]:
    """The new values for each answer that still exists. A click made while the engine ran is kept."""
    ranks = {triage.results[index].representative: rank for rank, index in enumerate(triage.read_first)}
    results: dict[str, dict[str, Any]] = {}
    groups = defaultdict(list)
    for key, found in zip(ids, triage.results, strict=True):
        if (row := stored.get(key)) is None:
            continue
        result: dict[str, Any] = {label: label in found.labels for label in LABELS}
        result.update(split_corrections(row["corrections"])[0].items())
        result |= {"id": key, "handled": row["handled"], "names_person": found.names_person}
        result |= {"remarks": found.remarks, "filed_under": filed_under(found.remarks)}
        result["nothing_to_add"] = found.reason.kind is Kind.NOTHING
        result["theme"] = "" if found.theme is None else triage.themes[found.theme].key
        result |= row["own_marks"] or {}
        # Rounded, so that one correction does not rewrite every row.
        reason = replace(found.reason, chance=round(float(found.reason.chance), 2))
        results[key] = result | {
            "priority": round(float(found.priority), 1),
            "reason": reason,
            "rank": ranks.get(found.representative),
        }
        # Each student who needs a reply is listed, and an urgent answer is never hidden under a handled one.
        apart = (row["author_id"], row["handled"]) if result["urgent"] else None
        groups[found.representative, apart, key if row["own_marks"] else None].append(results[key])
    for (representative, *_rest), group in groups.items():
        shared = {
            "representative": ids[representative]
            if any(each["id"] == ids[representative] for each in group)
            else group[0]["id"],
            "copies": len(group),
            "handled": any(each["handled"] for each in group),
        }
        for each in group:
            each |= shared
    return results


def _summary(ids: Sequence[str], triage: Triage) -> Summary:
    quotes = {
        key: tuple((ids[each.comment], each.start, each.end) for each in found) for key, found in triage.quotes.items()
    }
    return Summary(tuple(triage.topics), tuple(triage.themes), quotes)


def compare(survey: StoredSurvey, labels: int, progress: Progress) -> None:
    """Try the published methods on the teacher's labels, and commit the verdict."""
    verdict = None
    with _engine_input(survey) as (_ids, given), suppress(TooFewLabels):
        verdict = engine.compare(given, progress)
    before, after = (
        [trial.share for trial in each.trials if trial.share] if each else [] for each in (survey.verdict, verdict)
    )
    if lock(survey.id, changing=before != after):
        survey.verdict, survey.compared_on = verdict, labels
    db.commit()

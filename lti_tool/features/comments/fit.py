"""Running the engine on a stored survey, and storing what it finds. Only the workers import this."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from sqlalchemy import Row, select, update

from engines.comments import engine
from engines.comments.cleaning import forget_vectors
from engines.comments.records import LABELS, Comment, Survey, Triage
from engines.errors import TooFewLabels
from engines.progress import Progress
from lti_tool.core.database import db
from lti_tool.features.comments import alerts, wording
from lti_tool.features.comments.models import StoredSurvey, StoredTheme, SurveyAnswer
from lti_tool.features.comments.storage import lock

_RESULTS = (*LABELS, "handled", "reason", "priority", "rank", "theme", "excerpt", "representative", "copies")


@contextmanager
def _engine_input(survey: StoredSurvey) -> Iterator[tuple[list[str], Survey]]:
    """The answers' ids and the survey. Afterwards it erases the vectors of answers that were deleted meanwhile."""
    columns = (
        SurveyAnswer.id,
        SurveyAnswer.survey_id,
        SurveyAnswer.text,
        SurveyAnswer.response,
        SurveyAnswer.question,
        SurveyAnswer.corrections,
    )
    relevant = (StoredSurvey.course_id == survey.course_id) & (
        (SurveyAnswer.survey_id == survey.id) | SurveyAnswer.corrections.is_not(None)
    )
    rows = db.execute(
        select(*columns, SurveyAnswer.handled).join(StoredSurvey).where(relevant).order_by(SurveyAnswer.id)
    ).all()
    questions = {
        each.id: each.questions for each in db.scalars(select(StoredSurvey).filter_by(course_id=survey.course_id))
    }
    db.commit()

    def comment(row: Row[*tuple[Any, ...]]) -> Comment:
        target = questions.get(row.survey_id, {}).get(row.question, "")
        return Comment(row.text, row.response, target, row.corrections or {}, row.handled)

    own = [row for row in rows if row.survey_id == survey.id]
    examples = [comment(row) for row in rows if row.survey_id != survey.id]
    in_course = select(SurveyAnswer.id).join(StoredSurvey).where(StoredSurvey.course_id == survey.course_id)
    try:
        yield [row.id for row in own], Survey([comment(row) for row in own], examples)
    finally:
        left = set(db.scalars(in_course))
        if deleted := [row.text for row in rows if row.id not in left]:
            forget_vectors(deleted)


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
                triage, caveat = engine.triage(given, progress=progress), f"{error} Until then, auto is used."
        if not lock(survey.id, changing=False):
            return
        stored = _stored(survey)
        results = _results(ids, triage, stored)
        changed = [each for key, each in results.items() if any(each[name] != stored[key][name] for name in _RESULTS)]
        if changed:
            # PostgreSQL records which rows were written together, so new answers are never written alone.
            any_new = any(row["reason"] is None for row in stored.values())
            db.execute(update(SurveyAnswer), list(results.values()) if any_new else changed)
        survey.themes = _themes(ids, triage) if len(results) == len(ids) else ()
        by_method = {name: list(map(float, each)) for name, each in triage.predictions.items()}
        survey.predictions = {source: by_method} if by_method and not caveat else {}
        survey.caveat, survey.sorted_revision = caveat or (None if triage.tuned else wording.UNTUNED_NOTE), revision
    if any(each["urgent"] and not each["handled"] and not stored[each["id"]]["urgent"] for each in changed):
        alerts.withdraw(survey)


def _stored(survey: StoredSurvey) -> dict[str, Mapping[Any, Any]]:
    columns = [getattr(SurveyAnswer, name) for name in ("id", "author_id", "corrections", *_RESULTS)]
    return {row["id"]: row for row in db.execute(select(*columns).filter_by(survey_id=survey.id)).mappings()}


def _results(ids: Sequence[str], triage: Triage, stored: Mapping[str, Mapping[Any, Any]]) -> dict[str, dict[str, Any]]:
    """The new values for each answer that still exists. A click made while the engine ran is kept."""
    ranks = {index: rank for rank, index in enumerate(triage.read_first)}
    results: dict[str, dict[str, Any]] = {}
    groups = defaultdict(list)
    for index, (key, found) in enumerate(zip(ids, triage.results, strict=True)):
        if (row := stored.get(key)) is None:
            continue
        result: dict[str, Any] = {label: label in found.labels for label in LABELS} | (row["corrections"] or {})
        result |= {"id": key, "handled": row["handled"], "theme": found.theme, "excerpt": found.excerpt}
        # Rounded, so that one correction does not rewrite every row.
        reason = replace(found.reason, chance=round(float(found.reason.chance), 2))
        results[key] = result | {
            "priority": round(float(found.priority), 1),
            "reason": reason,
            "rank": ranks.get(index),
        }
        # Each student who needs a reply is listed, and an urgent answer is never hidden under a handled one.
        apart = (row["author_id"], row["handled"]) if result["urgent"] else None
        groups[found.representative, apart].append(results[key])
    for (representative, _), group in groups.items():
        shared = {
            "representative": ids[representative]
            if any(each["id"] == ids[representative] for each in group)
            else group[0]["id"],
            "copies": len(group),
            "handled": any(each["handled"] for each in group),
            "rank": min((each["rank"] for each in group if each["rank"] is not None), default=None),
        }
        for each in group:
            each |= shared
    return results


def _themes(ids: Sequence[str], triage: Triage) -> tuple[StoredTheme, ...]:
    return tuple(
        StoredTheme(theme.name, theme.count, theme.share, tuple(ids[index] for index in theme.quotes))
        for theme in triage.themes
    )


def compare(survey: StoredSurvey, labels: int, progress: Progress) -> None:
    """Try the published methods on the teacher's labels, and commit the verdict."""
    verdict = None
    with _engine_input(survey) as (_, given), suppress(TooFewLabels):
        verdict = engine.compare(given, progress)
    before, after = (
        [trial.share for trial in each.trials if trial.share] if each else [] for each in (survey.verdict, verdict)
    )
    if lock(survey.id, changing=before != after):
        survey.verdict, survey.compared_on = verdict, labels
    db.commit()

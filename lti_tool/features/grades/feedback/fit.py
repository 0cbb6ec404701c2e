"""Running the engines on an activity's written feedback. Only workers import this, and only when a job runs."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import accumulate
from statistics import fmean
from typing import Any, cast

from sqlalchemy import select

from engines.comments.criticisms import CriticalSentence, commonest
from engines.comments.reviews import REVIEW_LABELS, WrittenReview, describe_reviews
from engines.grades.feedback import Label, predictions
from engines.grades.ratings import Rating, helpfulness
from engines.progress import Progress
from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.features.grades.feedback import alerts
from lti_tool.features.grades.feedback.models import (
    Author,
    PeerReview,
    PooledRating,
    Response,
    locked_feedback,
    text_of,
)
from lti_tool.features.grades.models import Activity
from lti_tool.lms.feedback import OVERALL, ReviewComment
from lti_tool.privacy.vectors import erase_comment_vectors

_URGENT = {Label.ABUSIVE, Label.CHEATING}
_NOT_FOR_THE_CLASS = {*_URGENT, Label.PASTED}


def describe(activity: Activity, revision: int, review_ids: Sequence[str], progress: Progress) -> None:
    """Label these reviews, learning from every correction in the course up to the activity's `revision`."""
    chosen = PeerReview.id.in_(review_ids)
    columns = select(PeerReview.id, PeerReview.comments, PeerReview.corrections).where(PeerReview.has_text)
    corrected = columns.join(Activity).where(
        Activity.course_id == activity.course_id, PeerReview.corrections.is_not(None), ~chosen
    )
    reviews, examples = (
        {key: _written(comments, corrections) for key, comments, corrections in db.execute(query)}
        for query in (columns.where(chosen), corrected.order_by(PeerReview.id))
    )
    db.commit()
    found = describe_reviews(list(reviews.values()), list(examples.values()), progress)
    descriptions = dict(zip(reviews, found, strict=True))

    locked_feedback(activity.id).criticisms = None
    urgent = set()
    for row in db.scalars(select(PeerReview).where(chosen).execution_options(populate_existing=True)):
        if row.id in reviews and row.text == reviews[row.id].text:
            description, before = descriptions.pop(row.id), row.label_set
            row.predicted = predictions(cast(Mapping[str, float], description.probabilities))
            row.critical_spans = [[each.start, each.end] for each in description.criticisms]
            row.described_revision = revision
            row.relabel()
            if row.flagged and (row.label_set - before) & _URGENT:
                urgent.add(row.submission)
    # These were edited or erased while the model read them.
    erase_comment_vectors(reviews[key].text for key in descriptions)
    alerts.tell_teachers(activity, urgent)
    db.commit()


def _written(comments: Sequence[ReviewComment], corrections: Mapping[str, bool] | None) -> WrittenReview:
    given = corrections or {}
    return WrittenReview(text_of(comments), {label: given[label] for label in REVIEW_LABELS if label in given})


def summarise(activity: Activity, progress: Progress) -> None:
    """Work out what is criticised most under each criterion."""
    sentences = _critical_sentences(activity)
    db.commit()
    summary: list[dict[str, Any]] = [
        {
            "criterion": criterion,
            "submissions": len({each.submission for each in own}),
            "points": [asdict(each) for each in commonest(own, progress)],
        }
        for criterion, own in sentences.items()
    ]
    feedback = locked_feedback(activity.id)
    # No quote may outlive its review. Whatever changed one has asked for this job again.
    present = _critical_sentences(activity)
    if present == sentences:
        feedback.criticisms = sorted(summary, key=lambda each: (each["criterion"] == OVERALL, -each["submissions"]))
    else:
        was, still = ({each.text for own in found.values() for each in own} for found in (sentences, present))
        erase_comment_vectors(was - still)
    db.commit()


def _critical_sentences(activity: Activity) -> dict[str, list[CriticalSentence]]:
    names = defaultdict[str, list[str]](list)
    authors = select(Author.submission, Person.name).join(Person).where(Author.activity_id == activity.id)
    for submission, name in db.execute(authors):
        names[submission] += [part for part in name.split() if len(part) > 1]
    columns = PeerReview.submission, PeerReview.comments, PeerReview.critical_spans, PeerReview.labels
    query = select(*columns).filter_by(activity_id=activity.id, has_text=True)
    found = defaultdict(list)
    for submission, comments, spans, labels in db.execute(
        query.order_by(PeerReview.submission, PeerReview.reviewer_id)
    ):
        if _NOT_FOR_THE_CLASS.isdisjoint(labels.split()):
            text, ends = text_of(comments), list(accumulate(len(each.text) + 1 for each in comments))
            for start, end in spans:
                named = any(name in text[start:end] for name in names[submission])
                sentence = CriticalSentence(text[start:end], submission, quotable=not named)
                found[comments[bisect_right(ends, start)].criterion].append(sentence)
    return found


def pool_ratings(activity: Activity) -> None:
    present = PeerReview.activity_id == activity.id, ~PeerReview.withdrawn
    scores = defaultdict[str, list[float]](list)
    for submission, percent in db.execute(select(PeerReview.submission, PeerReview.percent).where(*present)):
        scores[submission] += [] if percent is None else [percent]
    means = {submission: fmean(own) for submission, own in scores.items() if own}
    columns = Response.author_id, PeerReview.reviewer_id, PeerReview.submission, Response.helpful, PeerReview.percent
    rated = select(*columns).join(PeerReview).where(*present, Response.helpful.is_not(None)).order_by(Response.id)
    found = helpfulness(
        [
            Rating(rater, reviewer, work, bool(helpful), percent, means.get(work))
            for rater, reviewer, work, helpful, percent in db.execute(rated)
        ]
    )
    latest = dict(found.by_reviewer) if found else {}
    locked_feedback(activity.id).usual_rating = found.usual if found else None
    for row in db.scalars(select(PooledRating).filter_by(activity_id=activity.id)):
        row.latest = latest.pop(row.reviewer_id, None)
    db.add_all(PooledRating(activity_id=activity.id, reviewer_id=key, latest=share) for key, share in latest.items())
    db.commit()

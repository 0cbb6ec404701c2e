"""Storing a survey's counts."""

from sqlalchemy import delete, select

from lti_tool.core.database import db
from lti_tool.features.comments.models import StoredSurvey
from lti_tool.features.comments.ratings.models import StoredRatings
from lti_tool.features.comments.ratings.tallies import Ratings


def ratings_of(survey_id: int) -> Ratings:
    return stored.counts if (stored := db.get(StoredRatings, survey_id)) else Ratings()


def store_ratings(survey: StoredSurvey, counts: Ratings, invited: int | None) -> None:
    stored = db.get(StoredRatings, survey.id) or StoredRatings(survey_id=survey.id, counts=Ratings(0))
    db.add(stored)
    is_open = bool(survey.details and survey.details.open)
    # Enrolments often end with the term, so a closed survey keeps the number that it had.
    if is_open or invited is None or stored.invited is None or (counts.responses or 0) > (stored.counts.responses or 0):
        stored.invited = invited
    stored.counts = counts


def drop_named(course_id: int) -> bool:
    """After an erasure, drop the counts that may include the person. True if there were any to count again."""
    surveys = db.scalars(select(StoredSurvey).filter_by(course_id=course_id))
    named = [each.id for each in surveys if each.details and not each.details.anonymous]
    rated = [survey_id for survey_id in named if ratings_of(survey_id).questions]
    db.execute(delete(StoredRatings).where(StoredRatings.survey_id.in_(named)))
    return bool(rated)

"""Copying a course's surveys from the LMS."""

from collections.abc import Mapping

from sqlalchemy import select

from engines.progress import Progress
from lti_tool.core.courses import Course
from lti_tool.core.database import db, now
from lti_tool.core.roster import store_roster
from lti_tool.features.comments.anonymity import StoredAnswerText, answers_to_store
from lti_tool.features.comments.models import Pull, StoredSurvey, SurveyAnswer
from lti_tool.features.comments.storage import delete_survey, store_answers
from lti_tool.lms.connect import connect
from lti_tool.lms.surveys import Response, Responses, Survey


def pull_surveys(course: Course, progress: Progress) -> None:
    """Read everything before storing anything, so that a failure leaves the last pull whole."""
    started, lms = now(), connect(course)
    listed, found = lms.surveys.surveys(), []
    for position, details in enumerate(listed):
        # Without the title, which not everyone who sees the progress may know.
        progress("Reading the surveys", position / len(listed))
        found.append(Responses({}, []) if details.obstacle else lms.surveys.responses(details))

    with_names = [given for details, given in zip(listed, found, strict=True) if not details.anonymous]
    named = {response.author for given in with_names for response in given.responses if response.author}
    people = store_roster(course, lms.roster(), named) if named else {}
    authors = {lms_id: person.id for lms_id, person in people.items()}
    from_lms = select(StoredSurvey).where(StoredSurvey.course_id == course.id, StoredSurvey.lms_id.is_not(None))
    stored = {each.lms_id: each for each in db.scalars(from_lms)}
    for position, (details, given) in enumerate(zip(listed, found, strict=True)):
        survey = stored.pop(details.id, None) or StoredSurvey(course_id=course.id, lms_id=details.id)
        survey.details, survey.title, survey.position = details, details.title, position
        db.add(survey)
        db.commit()
        _store(survey, details, given, authors)
        db.commit()
    for deleted in stored.values():
        delete_survey(deleted)
    db.merge(Pull(course_id=course.id, pulled_at=started, collecting=any(details.open for details in listed)))
    db.commit()


def _store(survey: StoredSurvey, details: Survey, given: Responses, authors: Mapping[str, int]) -> None:
    stored = select(SurveyAnswer.response, SurveyAnswer.question, SurveyAnswer.text).filter_by(survey_id=survey.id)
    if details.anonymous:
        # It may hold named responses from before it was made anonymous. Staff have seen those, so they fill no batch.
        responses = [Response(each.answers) for each in given.responses]
    else:
        # Someone who is missing from `authors` has been erased, and stays out.
        responses = [each for each in given.responses if each.author is None or each.author in authors]
        stored = stored.filter_by(author_id=None)
    known = [StoredAnswerText(*row) for row in db.execute(stored)]
    entries, waiting = answers_to_store(survey.id, responses, known, in_batches=details.open)
    store_answers(survey, entries, authors, labels={})
    survey.questions, survey.waiting = dict(given.questions), waiting

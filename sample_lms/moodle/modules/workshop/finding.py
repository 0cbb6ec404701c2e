"""Finds a submission or a review by its id."""

from typing import NamedTuple

from flask import current_app

from sample_lms.moodle.api import Caller, missing_record, no_permission
from sample_lms.moodle.site import site
from sample_lms.school.peer_work import PeerAssignment, Review, Submission
from sample_lms.school.records import Course


class Place(NamedTuple):
    course: Course
    workshop: PeerAssignment
    submission: Submission

    def is_current(self) -> bool:
        course, workshop, submission = self
        return course in site().school.courses and workshop in course.activities and submission in workshop.submissions


def place_of(record_id: int) -> Place | None:
    """Where a submission or a review is. The index is checked at each use, since tests edit the school freely."""
    index: dict[int, Place] = current_app.extensions.setdefault("workshop_places", {})
    if record_id not in index or not index[record_id].is_current():
        places = [
            Place(course, workshop, submission)
            for course, workshop in site().school.all(PeerAssignment)
            for submission in workshop.submissions
        ]
        index = {review.id: place for place in places for review in place.submission.reviews}
        index |= {place.submission.id: place for place in places}
        current_app.extensions["workshop_places"] = index
    return index.get(record_id)


def find_submission(caller: Caller, submission_id: int) -> Place:
    place = place_of(submission_id)
    if place is None or place.submission.id != submission_id:
        raise missing_record()
    caller.enter(place.course, place.workshop)
    return place


def find_review(caller: Caller, review_id: int) -> tuple[Place, Review]:
    place = place_of(review_id)
    review = next((each for each in place.submission.reviews if each.id == review_id), None) if place else None
    if place is None or review is None:
        raise missing_record()
    caller.enter(place.course, place.workshop)
    if review.reviewer_id != caller.user.id:
        if not all(can(caller, place.course, name) for name in ("viewallassessments", "viewallsubmissions")):
            raise no_permission("view this assessment")
        caller.require_shared_group(place.course, place.workshop, place.submission.author_id)
    return place, review


def can(caller: Caller, course: Course, name: str) -> bool:
    return caller.can(f"mod/workshop:{name}", course)

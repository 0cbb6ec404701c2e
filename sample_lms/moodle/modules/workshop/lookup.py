"""Finds a submission or a review by its id."""

from typing import NamedTuple

from flask import current_app

from sample_lms.moodle.api import Caller, missing_record, no_permission
from sample_lms.moodle.site import site
from sample_lms.school.peer_work import PeerAssignment, Review, Submission
from sample_lms.school.records import Course


class Location(NamedTuple):
    course: Course
    workshop: PeerAssignment
    submission: Submission

    def is_current(self) -> bool:
        course, workshop, submission = self
        return course in site().school.courses and workshop in course.activities and submission in workshop.submissions


def locate(record_id: int) -> Location | None:
    """Where a submission or a review is. The index is checked at each use, since tests edit the school freely."""
    index: dict[int, Location] = current_app.extensions.setdefault("workshop_locations", {})
    if record_id not in index or not index[record_id].is_current():
        locations = [
            Location(course, workshop, submission)
            for course, workshop in site().school.all(PeerAssignment)
            for submission in workshop.submissions
        ]
        index = {review.id: location for location in locations for review in location.submission.reviews}
        index |= {location.submission.id: location for location in locations}
        current_app.extensions["workshop_locations"] = index
    return index.get(record_id)


def find_submission(caller: Caller, submission_id: int) -> Location:
    location = locate(submission_id)
    if location is None or location.submission.id != submission_id:
        raise missing_record()
    caller.enter(location.course, location.workshop)
    return location


def find_review(caller: Caller, review_id: int) -> tuple[Location, Review]:
    location = locate(review_id)
    review = next((each for each in location.submission.reviews if each.id == review_id), None) if location else None
    if location is None or review is None:
        raise missing_record()
    caller.enter(location.course, location.workshop)
    if review.reviewer_id != caller.user.id:
        if not all(can(caller, location.course, name) for name in ("viewallassessments", "viewallsubmissions")):
            raise no_permission("view this assessment")
        caller.require_shared_group(location.course, location.workshop, location.submission.author_id)
    return location, review


def can(caller: Caller, course: Course, name: str) -> bool:
    return caller.can(f"mod/workshop:{name}", course)

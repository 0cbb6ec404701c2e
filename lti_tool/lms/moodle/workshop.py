"""One Workshop as it is at this moment. The grades report is not used: it rounds, and drops suspended students."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from engines.messages import _
from lti_tool.core.lms_errors import LmsNotFound, LmsUnavailable
from lti_tool.lms.moodle.client import Call
from lti_tool.lms.moodle.course_client import CourseClient
from lti_tool.lms.moodle.errors import missing_capabilities
from lti_tool.lms.moodle.needs import EVERY_ACTIVITY
from lti_tool.lms.moodle.phases import Phase

Record = dict[str, Any]
_TO_READ = ("viewallsubmissions", "viewallassessments", "viewauthornames", "viewreviewernames")


def listing_call(course: CourseClient) -> Call:
    return Call("mod_workshop_get_workshops_by_courses", {"courseids": [course.id]}, raw=True)


@dataclass(frozen=True)
class Workshop:
    course: CourseClient
    settings: Record
    submissions: list[Record]
    """Their grades, overrides and feedback are there from the evaluation phase on."""
    may_override: bool

    @classmethod
    def read(cls, course: CourseClient, workshop_id: str) -> "Workshop":
        which = {"workshopid": int(workshop_id)}
        calls = [
            listing_call(course),
            Call("mod_workshop_get_workshop_access_information", which),
            # Its pages overlap, so everything is asked for at once.
            Call("mod_workshop_get_submissions", {**which, "perpage": 0}, raw=True),
        ]
        replies = course.fetch(calls, (*EVERY_ACTIVITY, "moodle/site:accessallgroups", "mod/workshop:view"))
        # The token opens every course, so an id from another one must not be followed.
        settings = next((each for each in next(replies)["workshops"] if each["id"] == int(workshop_id)), None)
        if settings is None:
            raise LmsNotFound(_("This Workshop is no longer in the course."))
        access = next(replies)
        if missing := [f"mod/workshop:{name}" for name in _TO_READ if not access[f"can{name}"]]:
            raise missing_capabilities(missing, "Workshop")
        submissions = sorted(next(replies)["submissions"], key=lambda submission: submission["id"])
        return cls(course, settings, submissions, access["canoverridegrades"])

    @property
    def phase(self) -> Phase:
        return Phase(self.settings["phase"])

    def url(self, submission: Record) -> str:
        address = f"cmid={self.settings['coursemodule']}&id={submission['id']}"
        return f"{self.course.client.site_url}/mod/workshop/submission.php?{address}"

    def assessments(self) -> Iterator[list[Record]]:
        """For each submission in turn, with those that are allocated and not written."""
        function = "mod_workshop_get_submission_assessments"
        for reply in self._details([Call(function, {"submissionid": s["id"]}, raw=True) for s in self.submissions]):
            yield reply["assessments"]

    def finished_assessments(self) -> Iterator[list[Record]]:
        return ([each for each in received if each.get("grade") is not None] for received in self.assessments())

    def forms(self, assessments: Sequence[Record]) -> Iterator[Record]:
        function = "mod_workshop_get_assessment_form_definition"
        return self._details([Call(function, {"assessmentid": each["id"]}, raw=True) for each in assessments])

    def _details(self, calls: Sequence[Call]) -> Iterator[Record]:
        try:
            yield from self.course.fetch(calls)
        except LmsNotFound:
            raise LmsUnavailable(_("A submission or a review was deleted while the Workshop was being read.")) from None

"""Workshops, submissions and reviews as the web services list them. Grades here are exact percentages."""

import random
from collections.abc import Sequence

from sample_lms.moodle.api import Caller, Reply, fields, function, no_permission, number
from sample_lms.moodle.modules.workshop.lookup import Location, can, find_submission
from sample_lms.school.peer_work import PeerAssignment, Phase, Review, Submission
from sample_lms.school.records import Course

CAPABILITIES = """view addinstance switchphase editdimensions submit peerassess manageexamples allocate
publishsubmissions viewauthornames viewreviewernames viewallsubmissions viewpublishedsubmissions viewauthorpublished
viewallassessments overridegrades ignoredeadlines deletesubmissions exportsubmissions"""


@function("mod_workshop_get_workshops_by_courses")
def get_workshops_by_courses(caller: Caller, /, courseids: Sequence[int] = ()) -> Reply:
    found, warnings = caller.by_courses(PeerAssignment, courseids)
    return {"workshops": [_workshop(course, workshop) for course, workshop in found], "warnings": warnings}


def _workshop(course: Course, workshop: PeerAssignment) -> Reply:
    reviews = ((each.author_id, review.reviewer_id) for each in workshop.submissions for review in each.reviews)
    return {
        "id": workshop.id,
        "course": course.id,
        "coursemodule": workshop.module_id,
        "name": workshop.title,
        "intro": f"<p>{workshop.description}</p>",
        "phase": workshop.phase.value,
        "usepeerassessment": True,
        "useselfassessment": any(author == reviewer for author, reviewer in reviews),
        "grade": number(workshop.max_points),
        "gradinggrade": number(workshop.max_reviewing_points),
        "strategy": workshop.form.value,
        "evaluation": "best",
        "gradedecimals": workshop.decimals,
        "assessmentend": workshop.review_deadline,
        **fields("", "instructauthors instructreviewers conclusion"),
        **fields([], "introfiles instructauthorsfiles instructreviewersfiles conclusionfiles"),
        **fields(None, "lang submissionfiletypes overallfeedbackfiletypes"),
        **fields(False, "useexamples latesubmissions phaseswitchassessment"),
        **fields(0, "submissionstart submissionend assessmentstart timemodified examplesmode maxbytes"),
        **fields(0, "overallfeedbackfiles overallfeedbackmaxbytes"),
        **fields(1, "introformat instructauthorsformat instructreviewersformat conclusionformat"),
        **fields(1, "submissiontypetext submissiontypefile nattachments overallfeedbackmode"),
    }


@function("mod_workshop_get_workshop_access_information")
def get_workshop_access_information(caller: Caller, /, workshopid: int) -> Reply:
    course, workshop = caller.activity(PeerAssignment, workshopid)
    return {
        "creatingsubmissionallowed": workshop.phase == Phase.SUBMISSION,
        "modifyingsubmissionallowed": workshop.phase == Phase.SUBMISSION,
        "assessingallowed": workshop.phase in (Phase.ASSESSMENT, Phase.EVALUATION),
        "assessingexamplesallowed": False,
        "examplesassessedbeforesubmission": True,
        "examplesassessedbeforeassessment": True,
        "warnings": [],
        **{f"can{name}": can(caller, course, name) for name in CAPABILITIES.split()},
    }


@function("mod_workshop_get_submissions")
def get_submissions(
    caller: Caller, /, workshopid: int, userid: int = 0, groupid: int = 0, page: int = 0, perpage: int = 0
) -> Reply:
    course, workshop = caller.activity(PeerAssignment, workshopid)
    in_group = caller.group_filter(course, workshop, groupid)
    listed = [each for each in workshop.submissions if in_group(each.author_id) and userid in (0, each.author_id)]
    if not can(caller, course, "viewallsubmissions"):
        listed = [each for each in listed if caller.user.id in (each.author_id, each.overridden_by)]
    # The order changes from call to call, and `page` is really the first row.
    random.Random(len(caller.moodle.traffic.calls)).shuffle(listed)
    records = [_submission(caller, course, workshop, each) for each in listed[page:][: perpage or None]]
    return {"submissions": records, "totalcount": len(listed), "totalfilesize": 0}


def _submission(caller: Caller, course: Course, workshop: PeerAssignment, submission: Submission) -> Reply:
    named = submission.author_id == caller.user.id or can(caller, course, "viewauthornames")
    record = {
        "id": submission.id,
        "workshopid": workshop.id,
        "example": False,
        "authorid": submission.author_id if named else 0,
        "timecreated": submission.handed_in_at,
        "timemodified": submission.handed_in_at,
        "title": submission.title,
        "content": submission.text,
        "contentformat": 1,
        "contenttrust": 0,
        "attachment": 0,
        "feedbackauthorformat": submission.feedback_format,
        "published": submission.published,
        "late": 0,
        "contentfiles": [],
        "attachmentfiles": [],
    }
    # Before the evaluation phase these are left out, even if an override is stored.
    if workshop.phase < Phase.EVALUATION or not can(caller, course, "viewallsubmissions"):
        return record
    return {
        **record,
        "grade": number(submission.grade),
        "gradeover": number(submission.override),
        "gradeoverby": submission.overridden_by,
        "feedbackauthor": submission.feedback,
        "timegraded": None if submission.grade is None else submission.handed_in_at,
    }


@function("mod_workshop_get_submission_assessments")
def get_submission_assessments(caller: Caller, /, submissionid: int) -> Reply:
    location = find_submission(caller, submissionid)
    own_and_closed = location.submission.author_id == caller.user.id and location.workshop.phase == Phase.CLOSED
    if not (own_and_closed or can(caller, location.course, "viewallassessments")):
        raise no_permission("view assessment")
    caller.require_shared_group(location.course, location.workshop, location.submission.author_id)
    return {
        "assessments": [_review(caller, location, review) for review in location.submission.reviews],
        "warnings": [],
    }


def _review(caller: Caller, location: Location, review: Review) -> Reply:
    named = review.reviewer_id == caller.user.id or can(caller, location.course, "viewreviewernames")
    return {
        "id": review.id,
        "submissionid": location.submission.id,
        "reviewerid": review.reviewer_id if named else 0,
        "weight": review.weight,
        "timecreated": location.submission.handed_in_at,
        "timemodified": 0 if review.scores is None else review.edited_at or location.submission.handed_in_at,
        "grade": number(location.workshop.percent(review)),
        "gradinggrade": number(review.grade),
        "gradinggradeover": number(review.override),
        "gradinggradeoverby": review.overridden_by,
        "feedbackauthor": review.comment,
        "feedbackauthorformat": 1,
        "feedbackauthorattachment": 0,
        "feedbackreviewer": review.feedback,
        "feedbackreviewerformat": review.feedback_format,
        "feedbackcontentfiles": [],
        "feedbackattachmentfiles": [],
    }

"""What every teacher's page of written feedback starts from."""

from typing import Any

from lti_tool.core.database import db
from lti_tool.features.grades.feedback import jobs, polling, wording
from lti_tool.features.grades.feedback.models import Feedback
from lti_tool.features.grades.models import Activity
from lti_tool.features.grades.views.common import blueprint, for_graders, open_activity, page
from lti_tool.jobs.models import Job, State
from lti_tool.jobs.status import JobStatus, outstanding
from lti_tool.web.access import current_course

_FOLLOWED = (jobs.read, jobs.describe, jobs.describe_rest, jobs.pool_ratings)


def _status() -> JobStatus:
    """These jobs are left off the other pages, where they would hold up publishing."""
    kinds = [each.name for each in (*_FOLLOWED, polling.poll)]
    found = outstanding(Job.course_id == current_course().id, Job.kind.in_(kinds))
    active = (job for job in found if job.state != State.FAILED and job.kind != polling.poll.name)
    return JobStatus(next(active, None), next((job for job in found if job.state == State.FAILED), None))


def feedback_page(template: str, activity: Activity, **values: Any) -> str:
    feedback = db.get(Feedback, activity.id)
    return page(
        f"feedback/{template}", activity=activity, feedback=feedback, own_jobs=_status(), words=wording, **values
    )


@blueprint.get("/<int:activity_id>/feedback/progress")
@for_graders
def feedback_progress(activity_id: int) -> dict[str, Any]:
    open_activity(activity_id)
    job = _status().active
    return {"job": job.id, "step": job.step, "done": job.progress, "remark": ""} if job else {"job": None}

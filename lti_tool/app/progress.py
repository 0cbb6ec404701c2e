"""What a page says beside a job that has not ended."""

from datetime import timedelta

from engines.messages import ENGLISH, _, ngettext, sentences, speaking, worded
from lti_tool.core.database import now
from lti_tool.core.rights import Role
from lti_tool.jobs.broker import Queue
from lti_tool.jobs.models import Job, State
from lti_tool.web.access import current_visit

MOMENT = timedelta(seconds=5)
STALLED = timedelta(minutes=2)
SLOW_STALLED = timedelta(hours=1)


def delay_note(job: Job) -> str:
    """Why it is not done yet, unless it is simply at work."""
    queued, slow = job.state == State.QUEUED, job.queue == Queue.SLOW
    idle = now() - (job.not_before if queued else job.touched_at)
    stalled = idle > (SLOW_STALLED if slow else STALLED)
    if current_visit().role == Role.STUDENT:
        # An error can name a hidden activity.
        return _("This is taking longer than usual. You can come back later.") if stalled or job.error else ""
    if stalled:
        minutes = idle // timedelta(minutes=1)
        return sentences(
            ngettext("Nothing has happened for {count} minute.", "Nothing has happened for {count} minutes.", minutes),
            _(
                "The server is very busy, or CourseLens's background worker has stopped. If this lasts, tell your "
                "administrator."
            ),
        )
    if job.error:
        return sentences(job.error, _("Trying again."))
    if slow:
        return _("This runs in the background, and you can go on.")
    return _("Waiting for its turn.") if queued and idle > MOMENT else ""


def names_administrator(job: Job) -> bool:
    """Whether its error already says to ask the administrator."""
    with speaking(ENGLISH):
        return "administrator" in worded(job.error or "")

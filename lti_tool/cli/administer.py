"""The administrator's commands: courses, jobs and the secret."""

import secrets
from typing import Annotated

import typer
from sqlalchemy import func, select

from engines.errors import UserError
from lti_tool.app import models  # noqa: F401
from lti_tool.app.processes import lock_data_folder
from lti_tool.cli.terminal import out, print_rows
from lti_tool.core import migrations, vault
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db
from lti_tool.core.installation import reencrypt
from lti_tool.core.migrations import backups
from lti_tool.core.settings import settings
from lti_tool.jobs.models import State
from lti_tool.jobs.queueing import KINDS, run_again
from lti_tool.jobs.status import outstanding
from lti_tool.privacy.courses import expires_at


def courses() -> None:
    migrations.upgrade()
    if db.scalar(select(Course.id).limit(1)) is None:
        out.print("Nobody has opened CourseLens in a course yet.")
        return
    people = select(func.count()).where(Person.course_id == Course.id).scalar_subquery()
    print_rows(
        ("Course", "Platform", "Id in the LMS", "Title", "People", "Last opened", "Expires"),
        (
            (
                *(course.id, course.platform_id, course.lms_id, course.title, count, course.last_launch_at.date()),
                "expired" if course.expired_at else expires_at(course).date(),
            )
            for course, count in db.execute(select(Course, people).order_by(Course.id))
        ),
    )


def jobs(
    retry: Annotated[list[int] | None, typer.Option(help="Run this failed job again. It can be repeated.")] = None,
    retry_all: Annotated[bool, typer.Option("--retry-all", help="Run every listed failure again.")] = False,
) -> None:
    migrations.upgrade()
    listed = outstanding()
    if not listed and not retry:
        out.print("No job is waiting or running, and none has failed.")
        return
    if not retry and not retry_all:
        rows = ((job.id, job.course_id, job.kind, job.state, f"{job.touched_at:%F %R}", job.error) for job in listed)
        print_rows(("Job", "Course", "Kind", "State", "Since (UTC)", "Cause"), rows)
        return
    failed = {job.id: job for job in listed if job.state == State.FAILED}
    if unknown := set(retry or ()) - set(failed):
        raise UserError(f"Job {min(unknown)} is not among the failures that “courselens jobs” lists.")
    for number in retry or failed:
        if KINDS[failed[number].kind].is_off_in(failed[number].course_id):
            out.print(f"Job {number} is not queued, because its feature is switched off.")
            continue
        run_again(failed[number])
        db.commit()
        out.print(f"Job {number} is queued again.")


def rotate_secret() -> None:
    migrations.upgrade()
    with lock_data_folder():
        new = secrets.token_urlsafe(48)
        count = reencrypt(new.encode())
        # The new secret is put somewhere safe before the database depends on it.
        if settings().secret_key:
            out.print(f"Set COURSELENS_SECRET_KEY to this on every machine:\n{new}", soft_wrap=True)
            db.commit()
        else:
            draft = settings().data_file("secret.key.new")
            draft.touch(mode=0o600)
            draft.write_text(new)
            db.commit()
            draft.replace(vault.secret_file())
        # The copy from before an upgrade holds the same tokens under the old secret.
        backups.delete()
    out.print(f"{count} values are now under the new secret. Older backups still need the old one.")

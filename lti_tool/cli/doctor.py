"""`courselens doctor`: check a set-up, and name what is missing."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Annotated

import typer
from kombu.exceptions import OperationalError
from sqlalchemy import select

from engines.errors import UserError
from lti_tool.app import health
from lti_tool.cli.arguments import platform_numbered
from lti_tool.cli.terminal import out
from lti_tool.core import migrations
from lti_tool.core.checks import Check
from lti_tool.core.courses import Course
from lti_tool.core.database import db, engine, now
from lti_tool.core.platforms import Platform
from lti_tool.core.settings import settings
from lti_tool.core.wording import counted
from lti_tool.jobs.broker import celery_app
from lti_tool.jobs.models import Job, State
from lti_tool.lms import connect
from lti_tool.lti import tool_keys
from lti_tool.lti.addresses import keys_url
from lti_tool.lti.checks import checks as lti_checks
from lti_tool.lti.platform_keys import fetch_keys

_WAITING_MINUTES = 10


def doctor(
    platform: Annotated[int | None, typer.Option(help="Only this one, by its number in `platform list`.")] = None,
    course: Annotated[
        str | None, typer.Option(help="The LMS's id of the course to check permissions in. By default, the last used.")
    ] = None,
    needs: Annotated[
        str | None, typer.Option(metavar="LMS", help="Only print what to allow in this kind of LMS, such as moodle.")
    ] = None,
) -> None:
    if needs:
        _print_needs(needs.lower(), platform)
        return
    database = _database()
    tally = _report(
        "CourseLens", [database, _disk(), _broker(), *([_address(), _workers()] if database.passed else [])]
    )
    if database.passed:
        registered = select(Platform).order_by(Platform.id)
        platforms = db.scalars(registered).all() if platform is None else [platform_numbered(platform)]
        if course and len(platforms) > 1:
            raise UserError("Say with --platform which LMS that course is in.")
        for each in platforms:
            tally += _report(f"{each.name} (platform {each.id})", _platform_checks(each, course))
        if not platforms:
            out.print("FAULT    No LMS is connected. Start with “courselens platform link”.\n", soft_wrap=True)
            tally["FAULT"] += 1
    out.print(f"{counted(tally['FAULT'], 'fault')}, {counted(tally['warning'], 'warning')}.")
    if tally["FAULT"]:
        raise typer.Exit(1)


def _print_needs(kind: str, number: int | None) -> None:
    table = connect.needs(kind)
    if number is not None:
        platform = platform_numbered(number)
        if platform.kind != kind:
            raise UserError(f"{platform.name} is a {connect.lms_name(platform)}.")
        table = connect.needs_of(platform)
    width = max(len(need.name) for need in table)
    for need in table:
        out.print(f"{need.name:{width}}  {'optional: ' * need.optional}to {need.purpose}", soft_wrap=True)


def _report(heading: str, checks: Iterable[Check]) -> Counter[str]:
    out.print(heading, style="bold")
    tally: Counter[str] = Counter()
    for check in checks:
        mark, style = ("ok", None) if check.passed else ("warning", "yellow") if check.optional else ("FAULT", "red")
        advice = "" if check.passed else f": {_said_directly(check.advice)}"
        out.print(f"{mark:8} {check.subject}{advice}", style=style, soft_wrap=True)
        tally[mark] += 1
    out.print()
    return tally


def _said_directly(advice: str) -> str:
    """The LMS's errors are worded for teachers, but this reader is the administrator."""
    direct = re.sub(r"Ask your (?:\w+ )?administrator to (\w)", lambda asked: asked[1].upper(), advice)
    return direct.replace(", and to ", ", and ")


def _database() -> Check:
    try:
        migrations.upgrade()
    except UserError as error:
        return Check("Database", False, str(error))
    return Check(f"Database ({engine().name})", True)


def _disk() -> Check:
    full = health.full_folder()
    return Check("Disk space", not full, f"The disk of {full} has under {health.MIN_FREE_MB} MB free. Make room on it.")


def _broker() -> Check:
    if not settings().broker_url:
        return Check("Broker (embedded)", True)
    try:
        with celery_app().connection_for_write(connect_timeout=5) as connection:
            connection.ensure_connection(max_retries=0)
    except (OperationalError, KeyError, ValueError) as error:
        return Check("Broker", False, f"{str(error).rstrip('.')}. Check COURSELENS_BROKER_URL.")
    return Check("Broker", True)


def _address() -> Check:
    """The keys tell this installation from any other program that answers there."""
    ours = {key["kid"] for key in tool_keys.public_keys()["keys"]}
    try:
        answers, cause = bool(ours & set(fetch_keys(keys_url()))), "Another installation answers there."
    except UserError as error:
        answers, cause = False, str(error)
    advice = (
        f"{cause} Start “courselens serve”, and check that COURSELENS_URL is its public https address, with a valid "
        "certificate."
    )
    return Check(f"Tool address ({settings().url})", answers, advice)


def _workers() -> Check:
    overdue = select(Job.queue).where(
        Job.state == State.QUEUED, Job.not_before < now() - timedelta(minutes=_WAITING_MINUTES)
    )
    queues = sorted(set(db.scalars(overdue)))
    advice = f"Some have waited over {_WAITING_MINUTES} minutes. Check that a worker serves: {', '.join(queues)}."
    return Check("Waiting jobs", not queues, advice, optional=True)


def _platform_checks(platform: Platform, course_lms_id: str | None) -> Iterator[Check]:
    courses = select(Course).where(Course.platform_id == platform.id).order_by(Course.last_launch_at.desc())
    course = db.scalars(courses.where(Course.lms_id == course_lms_id) if course_lms_id else courses).first()
    yield from lti_checks(platform, course)
    yield from connect.checks(platform, course.lms_id if course else course_lms_id)

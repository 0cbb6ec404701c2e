"""`courselens privacy`: export and erase."""

import re
from pathlib import Path
from typing import Annotated

import typer
from pydantic import TypeAdapter

from engines.errors import UserError
from lti_tool.app import models  # noqa: F401
from lti_tool.app.features import FEATURES
from lti_tool.cli.arguments import Number, Yes, platform_numbered
from lti_tool.cli.terminal import out
from lti_tool.core import migrations
from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.core.wording import counted
from lti_tool.privacy import people
from lti_tool.privacy.courses import erase_courses

app = typer.Typer(no_args_is_help=True)


def _lms_id(user: str) -> str:
    """A user name would match nobody, and the request would seem to have been met. Canvas's ids can hold a tilde."""
    if not re.fullmatch(r"[1-9][0-9~]*", user):
        raise typer.BadParameter("Give the number in the address of the person's profile in the LMS.")
    return user


User = Annotated[
    str,
    typer.Argument(callback=_lms_id, help="The person's numeric id in the LMS, as in the address of their profile."),
]


@app.command()
def export(
    platform: Number, user: User, output: Annotated[Path, typer.Option("--output", "-o", help="A new JSON file.")]
) -> None:
    """Write everything that is stored about one person."""
    courses = people.export(platform_numbered(platform), user)
    if not courses:
        raise UserError(f"Nothing is stored about user {user} of platform {platform}.")
    try:
        output.touch(mode=0o600, exist_ok=False)
        output.write_bytes(TypeAdapter(object).dump_json(courses, indent=2))
    except OSError as error:
        raise UserError(f"{output} can't be written: {error.strerror}.") from None
    out.print(f"Wrote their data from {counted(len(courses), 'course')} to {output}.")


@app.command()
def erase(platform: Number, user: User, yes: Yes = False) -> None:
    """Erase one person from every course, and keep them out of later pulls. Nothing changes in the LMS."""
    found = platform_numbered(platform)
    if not yes:
        name = people.name_of(found, user) or "unknown here"
        typer.confirm(f"Erase user {user} ({name}) of {found.name} for good?", abort=True)
    courses = people.erase(found, user, FEATURES)
    outcome = f"Erased from {counted(courses, 'course')}" if courses else f"Nothing was stored about user {user}"
    out.print(f"{outcome}. Later pulls will leave them out.")


@app.command()
def readmit(platform: Number, user: User) -> None:
    """Let an erased person be pulled, and open the tool, again."""
    if not people.readmit(platform_numbered(platform), user):
        raise UserError(f"User {user} of platform {platform} has not been erased.")
    out.print("The next pull will include them.")


@app.command()
def erase_course(
    course: Annotated[int, typer.Argument(min=1, max=2**31 - 1, help="The course's number in `courselens courses`.")],
    yes: Yes = False,
) -> None:
    """Erase a course with its history. Nothing changes in the LMS."""
    migrations.upgrade()
    found = db.get(Course, course)
    if found is None:
        raise UserError(f"There is no course {course}. See “courselens courses”.")
    if not yes:
        typer.confirm(f"Erase {found.title} for good?", abort=True)
    erase_courses([found], FEATURES)
    out.print("Erased. If someone opens CourseLens in that course again, it starts afresh.")

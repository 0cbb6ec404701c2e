"""What the administrator's commands share: naming a platform, and not being asked first."""

from typing import Annotated

import typer
from sqlalchemy import select

from engines.errors import UserError
from lti_tool.core import migrations
from lti_tool.core.database import db
from lti_tool.core.platforms import Platform

Number = Annotated[int, typer.Argument(help="The platform's number in `courselens platform list`.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


def platform_numbered(number: int) -> Platform:
    migrations.upgrade()
    if platform := next((each for each in db.scalars(select(Platform)) if each.id == number), None):
        return platform
    raise UserError(f"There is no platform {number}. See “courselens platform list”.")

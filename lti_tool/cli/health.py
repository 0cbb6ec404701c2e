"""`courselens health` and `migrate`, which load no feature."""

from typing import Annotated

import typer

from engines.errors import UserError
from lti_tool.app.health import faults
from lti_tool.cli.terminal import out
from lti_tool.core import migrations


def migrate() -> None:
    migrations.upgrade()
    out.print("The database is up to date.")


def health(clock: Annotated[bool, typer.Option(help="Also require a recent tick of the clock.")] = False) -> None:
    if found := faults(clock):
        raise UserError(f"Not ready: {', and '.join(found)}.")
    out.print("Ready.")

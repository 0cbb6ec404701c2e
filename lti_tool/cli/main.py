"""The command's entry point. Each command imports what is heavy only when it runs."""

import gc
import io
import os
import sys

import typer

from engines.errors import UserError
from lti_tool.cli import platform, privacy
from lti_tool.cli.administer import courses, health, jobs, migrate, rotate_secret
from lti_tool.cli.comments import comments
from lti_tool.cli.common import tell
from lti_tool.cli.concepts import concepts
from lti_tool.cli.demo import demo
from lti_tool.cli.doctor import doctor
from lti_tool.cli.grades import grades
from lti_tool.cli.practice import practice
from lti_tool.cli.serve import beat, serve, worker

app = typer.Typer(
    help="CourseLens: an LTI 1.3 tool for Moodle and Canvas, and its engines on files.",
    no_args_is_help=True,
    add_completion=False,
    # Tracebacks with local variables would print student data.
    pretty_exceptions_enable=False,
)
for command in (demo, serve, worker, beat):
    app.command(rich_help_panel="Run the tool")(command)
for chore in (doctor, health, courses, jobs, migrate, rotate_secret):
    app.command(rich_help_panel="Look after it")(chore)
for name, group in (("platform", platform.app), ("privacy", privacy.app)):
    app.add_typer(group, name=name, rich_help_panel="Look after it")
for engine in (grades, practice, concepts, comments):
    app.command(rich_help_panel="The engines, on files")(engine)


def main() -> None:
    # Threads that spin while they wait make training a hundred times slower as soon as the cores are shared.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # Imports and large tables make millions of objects and few cycles.
    gc.set_threshold(50_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        app()
    except UserError as error:
        tell(f"Error: {error}")
        sys.exit(1)
    finally:
        # The last collection would walk every imported library.
        gc.freeze()

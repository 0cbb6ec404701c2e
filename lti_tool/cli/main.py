"""The command's entry point. A command's module is imported only when that command runs."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from engines.errors import UserError
from lti_tool.cli.terminal import tell

# By heading and name: the function or group in this package, and its help.
COMMANDS = {
    "Run the tool": {
        "demo": (
            "demo.demo",
            "Try CourseLens in stand-ins for Moodle and Canvas, with a synthetic course. Nothing is kept afterwards.",
        ),
        "serve": ("serve.serve", "Run the web server. Without a broker URL it also starts its own workers and clock."),
        "worker": ("worker.worker", "Run jobs."),
        "beat": (
            "serve.beat",
            "Run the clock that starts scheduled pulls and automatic passback, and recovers lost jobs.",
        ),
    },
    "Look after it": {
        "doctor": (
            "doctor.doctor",
            "Check the installation and each connected LMS, and say what to fix. Nothing is written to an LMS.",
        ),
        "health": ("health.health", "Exit with 1 unless the database and the broker answer."),
        "courses": ("administer.courses", "List the stored courses."),
        "jobs": (
            "administer.jobs",
            "List the jobs that are waiting or running, or have failed and not been run since.",
        ),
        "migrate": ("health.migrate", "Bring the database up to date. `serve` does this by itself."),
        "rotate-secret": (
            "administer.rotate_secret",
            "Encrypt the stored tokens and keys under a new secret. Stop CourseLens first.",
        ),
        "platform": ("platform.app", "Connect Moodle or Canvas, and look after the connection."),
        "privacy": ("privacy.app", "Export or erase a person's data, or erase a course."),
    },
    "The engines, on files": {
        "grades": (
            "grades.grades",
            "Adjust one course's peer grades, and say which work the teacher should grade next.",
        ),
        "practice": ("practice.practice", "Suggest each student's next problems, and show the class's gaps."),
        "concepts": (
            "concepts.concepts",
            "Draft a map of which concepts must be learned before which, from a course's material.",
        ),
        "comments": ("comments.comments", "Label survey answers, find their themes, and say which to read first."),
    },
}


class LazyGroup(TyperGroup):
    """Lists the commands from their help alone, and loads the one that is asked for."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for heading, commands in COMMANDS.items():
            for name, (_, summary) in commands.items():
                self.add_command(TyperCommand(name, help=summary, rich_help_panel=heading))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, _, rest = super().resolve_command(ctx, args)
        target, summary = next(commands[str(name)] for commands in COMMANDS.values() if name in commands)
        module, _dot, attribute = target.partition(".")
        loaded = getattr(import_module(f"lti_tool.cli.{module}"), attribute)
        parent = typer.Typer(add_completion=False)
        if isinstance(loaded, typer.Typer):
            parent.add_typer(loaded, name=name, help=summary)
        else:
            parent.command(name, help=summary)(loaded)
        return name, typer.main.get_group(parent).commands[str(name)], rest


app = typer.Typer(
    cls=LazyGroup,
    callback=lambda: None,
    help="CourseLens: an LTI 1.3 tool for Moodle and Canvas, and its engines on files.",
    no_args_is_help=True,
    add_completion=False,
    # Tracebacks with local variables would print student data.
    pretty_exceptions_enable=False,
)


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

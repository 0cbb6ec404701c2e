"""`courselens demo`: the real tool, beside a sample LMS."""

import webbrowser
from typing import Annotated

import typer

from lti_tool.cli.common import messages, out


def demo(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port of the sample course's page.")] = 8000,
    browser: Annotated[bool, typer.Option(help="Open that page.")] = True,
) -> None:
    """Try CourseLens in stand-ins for Moodle and Canvas, with a synthetic course. Nothing is kept afterwards."""
    from lti_tool.app.processes import until_stopped, watch
    from sample_lms.session import running_demo

    messages.print("Starting CourseLens and the sample LMS…")
    with until_stopped(), running_demo(port) as (url, children):
        out.print(f"The sample course is at {url}  (Ctrl-C stops it.)", soft_wrap=True)
        if browser:
            webbrowser.open(url)
        watch(children)

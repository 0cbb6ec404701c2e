"""`courselens demo`: the real tool, beside a sample LMS."""

import webbrowser
from typing import Annotated

import typer

from lti_tool.app.processes import until_stopped, watch
from lti_tool.cli.terminal import messages, out
from sample_lms.demo import running_demo


def demo(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port of the sample course's page.")] = 8000,
    browser: Annotated[bool, typer.Option(help="Open that page.")] = True,
) -> None:
    messages.print("Starting CourseLens and the sample LMS…")
    with until_stopped(), running_demo(port) as (url, children):
        out.print(f"The sample course is at {url}  (Ctrl-C stops it.)", soft_wrap=True)
        if browser:
            webbrowser.open(url)
        watch(children)

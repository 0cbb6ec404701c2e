"""Connects the tool to a sample LMS by hand, as their administrator would."""

from lti_tool.core.database import db, now
from lti_tool.core.platforms import Platform
from lti_tool.lms.connect import needs
from lti_tool.lms.consent import CALLBACK_PATH
from lti_tool.lti import addresses
from lti_tool.lti.dialects import dialect_of
from lti_tool.lti.registry import add_platform
from sample_lms.canvas.site import SampleCanvas
from sample_lms.lti import Tool
from sample_lms.moodle.site import SampleMoodle


def _tool(kind: str) -> Tool:
    return Tool(
        name="CourseLens",
        login_url=addresses.login_url(),
        launch_url=addresses.launch_url(),
        keys_url=addresses.keys_url(),
        redirect_urls=[addresses.launch_url()],
        custom=dict(dialect_of(kind).custom_parameters),
    )


def connect_moodle(moodle: SampleMoodle) -> Platform:
    tool = _tool("moodle")
    moodle.lti.tools[tool.client_id] = tool
    name, token = moodle.school.name, moodle.token
    platform = add_platform("moodle", moodle.url, tool.client_id, [tool.deployment_id], name=name, api_token=token)
    platform.surveys_confirmed_at = now()
    db.commit()
    return platform


def connect_canvas(canvas: SampleCanvas) -> Platform:
    """The API key has the scopes that the tool asks for, and no others."""
    tool, key = _tool("canvas"), canvas.api_key
    canvas.install(tool)
    key.scopes, key.redirect_urls = {need.name for need in needs("canvas")}, [addresses.tool_url(CALLBACK_PATH)]
    name, deployments = canvas.school.name, [tool.deployment_id]
    platform = add_platform("canvas", canvas.url, tool.client_id, deployments, name=name, api_token=key.secret)
    platform.api_client_id = key.client_id
    db.commit()
    return platform

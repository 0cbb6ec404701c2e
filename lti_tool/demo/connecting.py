"""Connects the tool to a sample LMS by hand, as their administrator would. The one module that knows both sides."""

from lti_tool.demo.lti import Tool
from lti_tool.demo.moodle.site import SampleMoodle
from lti_tool.lti import addresses
from lti_tool.lti.dialects import dialect_of
from lti_tool.lti.registry import add_platform
from lti_tool.platforms import Platform


def connect_moodle(moodle: SampleMoodle) -> Platform:
    tool = Tool(
        name="CourseLens",
        login_url=addresses.login_url(),
        launch_url=addresses.launch_url(),
        keys_url=addresses.keys_url(),
        redirect_urls=[addresses.launch_url()],
        custom=dict(dialect_of("moodle").custom_parameters),
    )
    moodle.lti.tools[tool.client_id] = tool
    name, token = moodle.school.name, moodle.token
    return add_platform("moodle", moodle.url, tool.client_id, [tool.deployment_id], name=name, api_token=token)

"""What saves an administrator from ticking each permission by hand: Moodle's role file, and its plugin."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from lti_tool.lms.moodle.needs import CAPABILITIES
from lti_tool.lms.moodle.plugin import handover as plugin_handover
from lti_tool.lms.moodle.plugin.archive import archive as moodle_plugin

__all__ = ["moodle_plugin", "moodle_role", "plugin_handover"]


def moodle_role() -> str:
    role = Element("role")
    SubElement(role, "shortname").text = "courselens"
    SubElement(role, "name").text = "CourseLens service"
    levels, permissions = SubElement(role, "contextlevels"), SubElement(role, "permissions")
    for level in ("system", "coursecat"):
        SubElement(levels, "level").text = level
    for capability in CAPABILITIES:
        SubElement(permissions, "allow").text = capability
    indent(role)
    return tostring(role, encoding="unicode")

"""Files that save an administrator from ticking each permission by hand."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from lti_tool.lms.moodle.needs import CAPABILITIES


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

"""The Workshop: its web-service functions and its pages."""

from lti_tool.demo.moodle.api import Module
from lti_tool.demo.moodle.modules.workshop import evaluating, forms, pages, reading, report
from lti_tool.demo.school.peer_work import PeerAssignment

MODULE = Module("workshop", "Workshops", "assessment", PeerAssignment, view=pages.view, blueprint=pages.blueprint)

__all__ = ["MODULE", "evaluating", "forms", "reading", "report"]

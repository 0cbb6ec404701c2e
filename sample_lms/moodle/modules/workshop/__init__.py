"""The Workshop: its web-service functions and its pages."""

from sample_lms.moodle.api import Module
from sample_lms.moodle.modules.workshop import evaluating, forms, pages, reading, report
from sample_lms.school.peer_work import PeerAssignment

MODULE = Module("workshop", "Workshops", "assessment", PeerAssignment, view=pages.view, blueprint=pages.blueprint)

__all__ = ["MODULE", "evaluating", "forms", "reading", "report"]

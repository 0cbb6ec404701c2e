"""The Workshop: its web-service functions and its pages."""

from sample_lms.moodle.api import Module
from sample_lms.moodle.modules.workshop import forms, listings, overrides, pages, updates
from sample_lms.school.peer_work import PeerAssignment

MODULE = Module("workshop", "Workshops", "assessment", PeerAssignment, view=pages.view, blueprint=pages.blueprint)

__all__ = ["MODULE", "forms", "listings", "overrides", "updates"]

"""Importing this declares the tables of the LMS interface and of its adapters."""

from lti_tool.lms import consent
from lti_tool.lms.canvas import queued_grades

__all__ = ["consent", "queued_grades"]

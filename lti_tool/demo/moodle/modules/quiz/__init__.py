"""The Quiz: its web-service functions and its page."""

from lti_tool.demo.moodle.api import Module
from lti_tool.demo.moodle.modules.quiz import attempts, pages, settings
from lti_tool.demo.school.quizzes import Quiz
from lti_tool.demo.taking import quiz_page

MODULE = Module("quiz", "Quizzes", "assessment", Quiz, view=quiz_page, blueprint=pages.blueprint)

__all__ = ["MODULE", "attempts", "settings"]

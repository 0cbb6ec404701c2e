"""The Quiz: its web-service functions and its page."""

from sample_lms.moodle.api import Module
from sample_lms.moodle.modules.quiz import attempts, pages, settings
from sample_lms.school.quizzes import Quiz
from sample_lms.student_forms import quiz_page

MODULE = Module("quiz", "Quizzes", "assessment", Quiz, view=quiz_page, blueprint=pages.blueprint)

__all__ = ["MODULE", "attempts", "settings"]

"""The pages of written feedback. Importing this adds their routes to the grades blueprint."""

from lti_tool.features.grades.feedback.views import reviewing, reviews, student, whole_class

__all__ = ["reviewing", "reviews", "student", "whole_class"]

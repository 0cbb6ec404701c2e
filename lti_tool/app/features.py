"""The features, in the order of their tabs."""

from lti_tool.features.comments.feature import FEATURE as COMMENTS
from lti_tool.features.concepts.feature import FEATURE as CONCEPTS
from lti_tool.features.grades.feature import FEATURE as GRADES
from lti_tool.features.practice.feature import FEATURE as PRACTICE
from lti_tool.web.feature import Feature

FEATURES: list[Feature] = [
    GRADES,
    PRACTICE,
    CONCEPTS,
    COMMENTS,
]

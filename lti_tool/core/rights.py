"""What a person may do in a course. The LMS decides; see `Lms.access`."""

from enum import StrEnum


class Role(StrEnum):
    STUDENT = "student"
    STAFF = "staff"
    OTHER = "other"


class Right(StrEnum):
    GRADE = "grade"
    """See peer reviews with names, and mark work."""
    PUBLISH = "publish"
    """Send grades to the LMS."""
    SURVEYS = "surveys"
    """Read survey responses."""
    QUIZZES = "quizzes"
    """See every student's quiz results."""
    EDIT = "edit"
    """Edit the course's content."""
    HIDDEN = "hidden"
    """See activities that are hidden from students."""
    ALL_GROUPS = "all-groups"
    """See students outside one's own groups."""
    IDENTITY = "identity"
    """See a student's e-mail address on Moodle, or their SIS or login id on Canvas."""

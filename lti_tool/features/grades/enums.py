"""The states of a grade on its way to the LMS. The command line imports these, so they need no database."""

from enum import StrEnum


class Sheet(StrEnum):
    """Where grades go."""

    ACTIVITY = "activity"
    COLUMN = "column"
    REVIEWING = "reviewing"
    """The grade for reviewing: in the activity if it has one, and otherwise in a column."""


class Outcome(StrEnum):
    """What became of one student's grade in a publication."""

    PENDING = "pending"
    SENT = "sent"
    KEPT = "kept"
    """Someone changed the grade in the LMS, so it was left alone."""
    REFUSED = "refused"
    FAILED = "failed"
    UNKNOWN = "unknown"
    """It was sent, and no read has yet shown whether it arrived."""


class Miscount(StrEnum):
    """How often the course total counts an activity's work, when that is not once."""

    NEVER = "never"
    TWICE = "twice"


class GradeSource(StrEnum):
    """Where a grade comes from, in order of precedence."""

    COLUMN = "column"
    GRADEBOOK = "gradebook"
    OVERRIDE = "override"
    MARK = "mark"
    ASSESSMENT = "assessment"
    PEERS = "peers"
    NONE = "none"


class Action(StrEnum):
    """What a publication would do with one student's grade."""

    SEND = "send"
    UNCHANGED = "unchanged"
    KEEP = "keep"
    """A teacher's grade is in the way, and stays."""
    RELEASED = "released"
    """The LMS has released a grade of its own, which only a mark or a regrade changes."""
    WAIT = "wait"
    NO_GRADE = "no_grade"
    SUSPENDED = "suspended"
    UNCONFIRMED = "unconfirmed"
    """It can't be undone until it is known to have arrived."""


class HoldReason(StrEnum):
    """Why automatic passback holds a grade back for the teacher."""

    FEW_REVIEWS = "few_reviews"
    UNCERTAIN = "uncertain"
    MOVED = "moved"
    RING = "ring"
    SPLIT_REVIEWS = "split_reviews"
    RELEASED = "released"
    LOWERED = "lowered"
    REMOVED = "removed"
    ALTERED = "altered"
    RECOVERED = "recovered"


class GradeStatus(StrEnum):
    """How far a student's grade has got."""

    NOT_ENROLLED = "not_enrolled"
    NO_SUBMISSION = "no_submission"
    NEEDS_TEACHER = "needs_teacher"
    OVERRIDDEN = "overridden"
    EXCUSED = "excused"
    RELEASED_UNADJUSTED = "released_unadjusted"
    NOT_SENT = "not_sent"
    UNCONFIRMED = "unconfirmed"
    PROVISIONAL = "provisional"
    STAGED = "staged"
    """In the activity, which has not passed it to the gradebook yet."""
    IN_GRADEBOOK = "in_gradebook"
    NOT_IN_GRADEBOOK = "not_in_gradebook"
    CHANGED_SINCE_SENT = "changed_since_sent"

"""What can go wrong with an LMS. Messages are shown to teachers: they say what to fix, and hold no token."""

from engines.errors import UserError


class LmsError(UserError):
    """The LMS refused, or is set up wrongly. Trying again unchanged will not help."""


class LmsUnavailable(LmsError):
    """The LMS timed out, throttled us or broke. A job that meets this is tried again later."""


class UnreadableReply(LmsError):
    """A page came in place of data, perhaps from a proxy, so the request may or may not have been carried out."""


class LmsNotFound(LmsError):
    """The activity, column or course no longer exists."""

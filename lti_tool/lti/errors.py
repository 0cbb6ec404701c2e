"""Why a launch was refused."""

from engines.errors import UserError
from engines.messages import _, sentences

REOPEN = _("Go back to the course page and open CourseLens again.")


class LaunchRefused(UserError):
    def __init__(self, title: str, advice: str) -> None:
        super().__init__(advice)
        self.title = title


def unverified(cause: str) -> LaunchRefused:
    return LaunchRefused(
        _("This launch could not be verified"),
        sentences(REOPEN, _("If it happens again, tell your administrator: {cause}.", cause=cause)),
    )

"""Why a launch was refused."""

from engines.errors import UserError

REOPEN = "Go back to the course page and open CourseLens again."


class LaunchRefused(UserError):
    def __init__(self, title: str, advice: str) -> None:
        super().__init__(advice)
        self.title = title


def unverified(cause: str) -> LaunchRefused:
    return LaunchRefused(
        "This launch could not be verified", f"{REOPEN} If it happens again, tell your administrator: {cause}."
    )

"""The order in which people mean their files to be read."""

import re
from pathlib import PurePosixPath


def natural_order(path: str) -> list[list[int | str]]:
    """A sort key that puts "week 2" before "week 10", folder by folder."""
    file = PurePosixPath(path)
    parts = (re.split(r"(\d+)", part.casefold()) for part in (*file.parent.parts, file.stem))
    return [[int(piece) if place % 2 else piece for place, piece in enumerate(part)] for part in parts]

"""Synthetic comments, which a language model wrote and labelled, for what no public data covers.

In each file of synthetic_text/, a line in brackets gives the labels of the lines below it. `?label` leaves that label
unknown. `praise` marks liking as opposed to plain description, and `mild` one grievance in an otherwise fair comment.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engines.comments.records import OUTPUTS


@dataclass(frozen=True)
class SyntheticComment:
    text: str
    language: str
    tags: frozenset[str]

    @property
    def targets(self) -> list[float]:
        return [np.nan if f"?{output}" in self.tags else float(output in self.tags) for output in OUTPUTS]


def synthetic_comments() -> list[SyntheticComment]:
    examples = []
    for path in sorted(Path(__file__).with_name("synthetic_text").glob("*.txt")):
        tags: frozenset[str] = frozenset()
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("[") and line.endswith("]"):
                tags = frozenset(line[1:-1].split())
            else:
                examples.append(SyntheticComment(line, path.stem.split("-")[0], tags))
    return examples

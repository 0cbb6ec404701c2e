"""Comments that a language model wrote and labelled, for what no public data covers.

In each file a line in brackets gives the labels of the lines below it. `?label` means that it could go either way.
`praise` sets liking apart from plain description, and `mild` one grievance from a verdict on the whole.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engines.comments.records import LABELS

OUTPUTS = (*LABELS, "distress")
"""What the model scores. Distress is a kind of urgent, which is read before the other kinds."""


@dataclass(frozen=True)
class Example:
    text: str
    language: str
    tags: frozenset[str]

    @property
    def targets(self) -> list[float]:
        return [np.nan if f"?{output}" in self.tags else float(output in self.tags) for output in OUTPUTS]


def written_examples() -> list[Example]:
    examples = []
    for path in sorted(Path(__file__).with_name("written").glob("*.txt")):
        tags: frozenset[str] = frozenset()
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("[") and line.endswith("]"):
                tags = frozenset(line[1:-1].split())
            else:
                examples.append(Example(line, path.stem.split("-")[0], tags))
    return examples

"""Time and memory of a triage as a survey grows: `python -m benchmarks.comments.speed DATA`.

The comments are real ones from the three survey sets, made distinct by a number at the end, so that none is folded.
"""

import os
import random
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.comments.datasets import comments_of
from benchmarks.measure import Cost, in_fresh_process, measure, print_table
from engines.comments.engine import triage
from engines.comments.records import Comment, Survey


def cost(data: Path, cache: str, size: int, corrections: int) -> Cost:
    os.environ["COURSELENS_DATA_DIR"] = cache
    texts = [each.text for name in ("coursera", "edurabsa", "uit_vsfc") for each in comments_of(data / name)]
    drawn = random.Random(0).choices(texts, k=size)
    comments = [Comment(f"{text} {number}", str(number // 3), f"q{number % 3}") for number, text in enumerate(drawn)]
    comments[:corrections] = [replace(each, labels={"complaint": True}) for each in comments[:corrections]]
    return measure(partial(triage, Survey(comments)))


def rows(data: Path, sizes: list[int]) -> Iterator[list[object]]:
    for size in sizes:
        with tempfile.TemporaryDirectory() as cache:
            for run, corrections in [("First", 0), ("Again", 0), ("After a correction", 1)]:
                taken = in_fresh_process(partial(cost, data, cache, size, corrections))
                yield [f"{size:,}", run, f"{taken.cpu_seconds:.1f}", f"{taken.seconds:.1f}", round(taken.peak_mb)]


def main(data: Path, size: Annotated[list[int] | None, typer.Option()] = None) -> None:
    print_table(["Comments", "Run", "CPU, s", "Wall, s", "Peak, MB"], rows(data, size or [300, 10_000, 100_000]))


if __name__ == "__main__":
    typer.run(main)

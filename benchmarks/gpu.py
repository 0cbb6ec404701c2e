"""Each engine's CUDA results against the CPU's, and the time of both: python -m benchmarks.gpu DATA [FEATURE...]

It exits with 1 if they disagree. Without a GPU both sides run on the CPU, which only tries the benchmark itself.
"""

import os
import tempfile
from pathlib import Path
from typing import Annotated

import torch
import typer

from benchmarks.comments import gpu as comments
from benchmarks.concepts import gpu as concepts
from benchmarks.grades import gpu as grades
from benchmarks.practice import gpu as practice


def main(data: Path, features: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """DATA holds the folders `concepts` and `comments`. The other two features run on simulated classes."""
    reports = {
        "grades": grades.report,
        "practice": practice.report,
        "concepts": lambda: concepts.report(data / "concepts"),
        "comments": lambda: comments.report(data / "comments"),
    }
    if unknown := set(features or ()) - set(reports):
        raise typer.BadParameter(f"There is no feature called {min(unknown)}.")
    device = torch.cuda.get_device_name() if torch.cuda.is_available() else "No GPU"
    print(f"{device}; {torch.get_num_threads()} CPU threads; torch {torch.__version__}")
    with tempfile.TemporaryDirectory() as os.environ["COURSELENS_DATA_DIR"]:
        for feature in features or reports:
            print(f"\n{feature}\n")
            reports[feature]()


if __name__ == "__main__":
    typer.run(main)

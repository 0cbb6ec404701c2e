"""Rebuilds engines/comments/weights: `python -m training.comments DATA`."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import typer

from engines.comments.classifier import WEIGHTS
from engines.progress import silent
from engines.text.encoder import shared_encoder
from lti_tool.cli.terminal import progress_bar
from training.comments import written
from training.comments.export import export, export_examples
from training.comments.fit import Recipe, fit
from training.comments.network import averaged
from training.comments.sources import permitted_rows

# The mean of two unlike runs (a model soup) reads unfamiliar writing better than either does.
PLAIN = Recipe(epochs=5, learning_rate=9e-4, point_weight=0.4)
ADVERSARIAL = Recipe(epochs=4, learning_rate=8e-4, point_weight=1, perturbation=0.6)


def main(data: Path, output: Path = WEIGHTS) -> None:
    """DATA holds a folder for each public set, as the model card lists them."""
    rows = [row for row in permitted_rows(data) if not row.is_held_out]
    questions = list(written.questions().values())
    with progress_bar() as progress, ProcessPoolExecutor(1, get_context("spawn")) as beside:
        encoder = shared_encoder(progress=progress).fingerprint
        plain = beside.submit(fit, rows, questions, PLAIN, silent)
        adversarial = fit(rows, questions, ADVERSARIAL, progress)
    export(averaged([plain.result(), adversarial]), rows, encoder, output)
    export_examples(rows, questions, output)


if __name__ == "__main__":
    typer.run(main)

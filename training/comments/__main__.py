"""Rebuilds engines/comments/weights: `python -m training.comments DATA`. It wants a GPU."""

from pathlib import Path

import typer

from engines.comments.classifier import WEIGHTS
from engines.text.encoder import Encoder
from engines.text.folder import encoder_name, open_model
from lti_tool.cli.terminal import progress_bar
from training.comments.export import export
from training.comments.fit import WINDOW, Hyperparameters, fit
from training.comments.rows import public_rows

# Two runs from one start. Their average did better than either on held-out rows.
RUNS = (Hyperparameters(epochs=4), Hyperparameters(epochs=3, adversarial=0.6))


def main(data: Path, output: Path = WEIGHTS, held_out: str | None = None) -> None:
    """DATA holds a folder for each public set. --held-out keeps a fold of the training rows back, to validate on."""
    rows = list(public_rows(data, held_out))
    with progress_bar() as progress:
        encoder = Encoder(open_model(encoder_name(), progress))
        encoder.window = WINDOW
        runs = [fit(encoder, rows, settings, progress).weights() for settings in RUNS]
    export(runs, rows, encoder.fingerprint, WINDOW, output)


if __name__ == "__main__":
    typer.run(main)

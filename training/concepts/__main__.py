"""Rebuilds engines/concepts/weights from DATA, a folder that holds preap_networks and metacademy."""

import argparse
import json
from pathlib import Path

from safetensors.numpy import save

from engines.concepts.atlas.graph import shipped_atlas
from engines.concepts.atlas.vectors import store_vectors
from engines.concepts.prior import WEIGHTS
from training.concepts.datasets import read_data_set
from training.concepts.prior import TRAINING_SETS, fit_prior


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    store_vectors(shipped_atlas())
    prior = fit_prior([read_data_set(data / name) for name in TRAINING_SETS])
    arrays = {"basic_direction": prior.basic_direction, "term_direction": prior.term_direction}
    (WEIGHTS / "prior.safetensors").write_bytes(save(arrays))
    (WEIGHTS / "prior.json").write_text(
        json.dumps({"encoder": prior.encoder, "experts": prior.experts}, indent=1) + "\n"
    )


if __name__ == "__main__":
    main()

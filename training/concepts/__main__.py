"""Rebuilds engines/concepts/weights from DATA, a folder that holds preap_networks and metacademy."""

import argparse
import json
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from engines.concepts.prior import WEIGHTS
from training.concepts.datasets import read_data_set
from training.concepts.prior import TRAINING_SETS, fit_prior
from training.concepts.subject_maps import read_subject_maps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    prior = fit_prior([read_data_set(data / name) for name in TRAINING_SETS], read_subject_maps())
    vectors, leads_to = prior.reference.vectors, prior.reference.leads_to.tocoo()
    arrays = {
        # They are unit vectors, so each can take the whole range of a byte.
        "vectors": np.round(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8),
        "basic": prior.reference.basic,
        "pairs": np.stack([leads_to.row, leads_to.col]).astype(np.int16),
        "strength": leads_to.data.astype(np.float16),
        "term_direction": prior.term_direction,
    }
    (WEIGHTS / "prior.safetensors").write_bytes(save(arrays))
    (WEIGHTS / "prior.json").write_text(
        json.dumps({"encoder": prior.encoder, "experts": prior.experts}, indent=1) + "\n"
    )


if __name__ == "__main__":
    main()

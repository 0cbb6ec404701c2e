"""HyperCPRL's three hypergraphs. Each is a table of weights with a row for a concept and a column for a hyperedge."""

import numpy as np
from scipy.sparse.csgraph import shortest_path

from engines.concepts.arrays import Floats, cosines
from engines.concepts.study import Study

NEIGHBOURS = 10


def hypergraphs(study: Study) -> dict[str, Floats]:
    return {
        "structure": study.association.astype(np.float32),
        "semantic": _geodesic(study.vectors.astype(np.float32)),
        "document": _tf_idf(study),
    }


def adjacency(incidence: Floats) -> Floats:
    """H De⁻¹ Hᵀ. Its row sums are the nodes' degrees, so graph convolution on it is hypergraph convolution on H."""
    joined: Floats = incidence / np.maximum(incidence.sum(axis=0), 1e-6) @ incidence.T
    return joined


def _geodesic(vectors: Floats) -> Floats:
    distance = np.sqrt(np.maximum(2 - 2 * cosines(vectors), 1e-6))
    last = len(distance) - 1
    is_near = distance <= np.sort(distance, axis=1)[:, [min(NEIGHBOURS, last)]]
    along = shortest_path(distance * is_near, directed=False)
    # The paper's μ suits its own encoder's scale. This one gives a typical hyperedge twice NEIGHBOURS members.
    reach = np.sort(along, axis=1)[:, min(2 * NEIGHBOURS, last)]
    mu = np.median(np.minimum(reach, 4)) / np.log(2) + 1e-6
    similarity: Floats = np.exp(-along / mu).astype(np.float32)
    np.fill_diagonal(similarity, 0)
    return similarity * (similarity > 0.5)


def _tf_idf(study: Study) -> Floats:
    counts = np.zeros((len(study.concepts), len(study.documents)), np.float32)
    concept, document, mentions = study.counts.T
    counts[concept, document] = mentions
    weights = counts * (1 + np.log((1 + counts.shape[1]) / (1 + (counts > 0).sum(axis=1, keepdims=True))))
    scaled: Floats = (weights / np.maximum(np.linalg.norm(weights, axis=0), 1e-6)).astype(np.float32)
    return scaled

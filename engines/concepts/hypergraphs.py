"""HyperCPRL's three hypergraphs (Zhang, Du and Dai).

Each is a weighted incidence matrix H, with a row for a concept and a column for a hyperedge.

- structure: H[a, b] = the positive PMI of a and b in sliding windows.
- semantic: H[a, b] = exp(−d / μ) where that exceeds 0.5, and d is the geodesic distance between the concepts' vectors
  in the graph of their η = NEIGHBOURS nearest neighbours.
- document: H[a, d] = TF-IDF = mentions · (1 + ln((1 + documents) / (1 + documents that name a))), in unit columns.
"""

import numpy as np
from scipy.sparse.csgraph import shortest_path

from engines.common.arrays import Floats
from engines.concepts.analysis import Analysis
from engines.concepts.arrays import cosine_similarities

NEIGHBOURS = 10


def hypergraphs(analysis: Analysis) -> dict[str, Floats]:
    return {
        "structure": analysis.ppmi.astype(np.float32),
        "semantic": _geodesic_similarity(analysis.vectors.astype(np.float32)),
        "document": _tf_idf(analysis),
    }


def adjacency(incidence: Floats) -> Floats:
    """H De⁻¹ Hᵀ. Its row sums are the nodes' degrees, so graph convolution on it is hypergraph convolution on H."""
    joined: Floats = incidence / np.maximum(incidence.sum(axis=0), 1e-6) @ incidence.T
    return joined


def _geodesic_similarity(vectors: Floats) -> Floats:
    distance = np.sqrt(np.maximum(2 - 2 * cosine_similarities(vectors), 1e-6))
    last = len(distance) - 1
    is_near = distance <= np.sort(distance, axis=1)[:, [min(NEIGHBOURS, last)]]
    geodesic = shortest_path(distance * is_near, directed=False)
    # The paper's μ suits its own encoder's scale. This one gives a typical hyperedge twice NEIGHBOURS members.
    radius = np.sort(geodesic, axis=1)[:, min(2 * NEIGHBOURS, last)]
    mu = np.median(np.minimum(radius, 4)) / np.log(2) + 1e-6
    similarity: Floats = np.exp(-geodesic / mu).astype(np.float32)
    np.fill_diagonal(similarity, 0)
    return similarity * (similarity > 0.5)


def _tf_idf(analysis: Analysis) -> Floats:
    counts = np.zeros((len(analysis.concepts), len(analysis.documents)), np.float32)
    concept, document, mentions = analysis.document_counts.T
    counts[concept, document] = mentions
    weights = counts * (1 + np.log((1 + counts.shape[1]) / (1 + (counts > 0).sum(axis=1, keepdims=True))))
    scaled: Floats = (weights / np.maximum(np.linalg.norm(weights, axis=0), 1e-6)).astype(np.float32)
    return scaled

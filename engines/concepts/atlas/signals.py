"""What the atlas says of each pair of a course's concepts.

With S as the confidence of each concept's senses, N as the weights of its neighbours (`matching.py`), and C[e, f] as
the strength of the shortest chain of links from entry e to entry f (`graph.py`):

    in_atlas[a, b]      max over senses of S[a, e] · S[b, f] · [C[e, f] > 0]
    atlas_step[a, b]    the same with C itself, so a direct link counts most
    *_elsewhere         from ln(N √C Nᵀ): how concepts with names like these relate
    kinship             the cosine between two concepts' ancestors
    leads_to_more       the difference in ln(1 + descendants), averaged over N
    listed_earlier      the difference in how far down its subject's file each stands
    earlier_subject     how far b's subjects build on a's, less the reverse
"""

import numpy as np
from scipy.sparse import csr_array

from engines.common.arrays import Floats
from engines.concepts.arrays import differences, double_centred, standardise
from engines.concepts.atlas.graph import Atlas

_FLOOR = 0.003


def atlas_signals(atlas: Atlas, senses: csr_array, neighbours: csr_array) -> dict[str, Floats]:
    """By their keys in the shipped weights. A matrix has a row for the prerequisite and a column for the concept."""
    lineage = neighbours @ atlas.ancestors.sqrt()
    elsewhere = np.log((neighbours @ lineage.T).toarray() + _FLOOR)
    lineage += neighbours
    shared = (lineage @ lineage.T).toarray()
    size = np.sqrt(np.maximum(shared.diagonal(), 1e-6))
    subjects = (neighbours @ atlas.membership).toarray()
    upstream = subjects @ atlas.builds_on.T @ subjects.T
    return {
        "known": senses.max(axis=1).toarray(),
        "in_atlas": strongest_chains(senses, atlas.ancestors.sign()),
        "atlas_step": strongest_chains(senses, atlas.ancestors),
        "first_elsewhere": elsewhere - elsewhere.T,
        "linked_elsewhere": np.maximum(elsewhere, elsewhere.T) - np.log(_FLOOR),
        "kinship": double_centred(np.sqrt(shared / size / size[:, None])),
        "leads_to_more": differences(standardise(neighbours @ np.log1p(atlas.ancestors.sqrt().sum(axis=0)))),
        "listed_earlier": -differences(neighbours @ (atlas.place - 0.5)) / atlas.place.std(),
        "earlier_subject": upstream - upstream.T,
    }


def strongest_chains(senses: csr_array, ancestors: csr_array) -> Floats:
    """For each two concepts, the most that the senses and a chain between them give."""
    concept = np.repeat(np.arange(senses.shape[0]), np.diff(senses.indptr))
    links = ancestors[senses.indices][:, senses.indices].T.tocoo()
    strongest = np.zeros((senses.shape[0],) * 2, np.float32)
    strength = links.data * senses.data[links.row] * senses.data[links.col]
    np.maximum.at(strongest, (concept[links.row], concept[links.col]), strength)
    np.fill_diagonal(strongest, 0)
    return strongest

"""The atlas: the concepts of the training courses as vectors, how basic each is, and which leads to which."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from engines.concepts.arrays import Floats, standard
from engines.concepts.mentions import bare
from engines.concepts.names import Atlas, name_vectors, resemblance
from engines.text.language import plain
from training.concepts.datasets import DataSet


def steps(data: DataSet) -> Floats:
    """The length of the shortest chain of prerequisites between each two concepts."""
    number = {concept.name: number for number, concept in enumerate(data.concepts)}
    edges = np.zeros((len(number), len(number)))
    for pair in data.pairs:
        edges[number[pair.prerequisite], number[pair.concept]] = pair.needed
    lengths: Floats = shortest_path(edges)
    return lengths


def names_in(courses: Sequence[DataSet]) -> Counter[str]:
    """Each name, and how many of the courses have it."""
    return Counter(plain(bare(concept.name)) for course in courses for concept in course.concepts)


def build_atlas(courses: Sequence[DataSet]) -> Atlas:
    uses = names_in(courses)
    number = {name: number for number, name in enumerate(uses)}
    basic, leads_to = np.zeros(len(uses)), np.zeros((len(uses), len(uses)), np.float32)
    for course in courses:
        own = [number[plain(bare(concept.name))] for concept in course.concepts]
        lengths = steps(course)
        reach = np.isfinite(lengths) & (lengths > 0)
        np.add.at(basic, own, standard(np.log((reach.sum(axis=1) + 1) / (reach.sum(axis=0) + 1))))
        leads_to[np.ix_(own, own)] += reach / len(own)
    vectors, times = name_vectors(list(uses)), np.array(list(uses.values()))
    # Kernel ridge regression, in which a name that several courses share counts once for each.
    weights = np.linalg.solve(resemblance(vectors, vectors) + np.diag(1 / times), basic / times)
    return Atlas(vectors, weights.astype(np.float32), csr_array(leads_to))

"""The reference graph: the training courses' concepts as vectors, how basic each is, and which leads to which.

A concept's "basic" score is ln((descendants + 1) / (ancestors + 1)), standardised within its course. Kernel ridge
regression carries it over to new names: α = (K + diag(1 / n))⁻¹ y, where y is a name's mean score over its n courses.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from engines.concepts.arrays import Floats, standardise
from engines.concepts.mentions import without_qualifier
from engines.concepts.name_signals import ReferenceGraph, gaussian_kernel, name_vectors
from engines.text.language import plain
from training.concepts.datasets import DataSet


def path_lengths(data: DataSet) -> Floats:
    """The length of the shortest chain of prerequisites between each two concepts."""
    number = {concept.name: number for number, concept in enumerate(data.concepts)}
    edges = np.zeros((len(number), len(number)))
    for pair in data.pairs:
        edges[number[pair.prerequisite], number[pair.concept]] = pair.needed
    lengths: Floats = shortest_path(edges)
    return lengths


def names_in(courses: Sequence[DataSet]) -> Counter[str]:
    """Each name, and how many of the courses have it."""
    return Counter(plain(without_qualifier(concept.name)) for course in courses for concept in course.concepts)


def build_reference_graph(courses: Sequence[DataSet]) -> ReferenceGraph:
    uses = names_in(courses)
    number = {name: number for number, name in enumerate(uses)}
    basic, leads_to = np.zeros(len(uses)), np.zeros((len(uses), len(uses)), np.float32)
    for course in courses:
        own = [number[plain(without_qualifier(concept.name))] for concept in course.concepts]
        lengths = path_lengths(course)
        closure = np.isfinite(lengths) & (lengths > 0)
        np.add.at(basic, own, standardise(np.log((closure.sum(axis=1) + 1) / (closure.sum(axis=0) + 1))))
        leads_to[np.ix_(own, own)] += closure / len(own)
    vectors, times = name_vectors(list(uses)), np.array(list(uses.values()))
    weights = np.linalg.solve(gaussian_kernel(vectors, vectors) + np.diag(1 / times), basic / times)
    return ReferenceGraph(vectors, weights.astype(np.float32), csr_array(leads_to))

"""A course's concepts, looked up in the atlas."""

from collections.abc import Sequence

import numpy as np

from engines.common.arrays import Flags, Floats
from engines.concepts.atlas.graph import Atlas
from engines.concepts.atlas.matching import CourseAtlas
from engines.concepts.atlas.signals import atlas_signals, strongest_chains
from engines.concepts.atlas.vectors import entry_vectors
from engines.concepts.corpus import Corpus
from engines.concepts.name_signals import name_vectors
from engines.concepts.prior import Prior
from engines.concepts.records import Concept
from engines.progress import Progress, silent
from engines.text.encoder import shared_encoder

_SURE = 0.7


def look_up(
    corpus: Corpus, concepts: Sequence[Concept], atlas: Atlas, prior: Prior, progress: Progress = silent
) -> "Lookup":
    vectors = name_vectors([concept.name for concept in concepts], progress)
    # The shipped vectors mean nothing to another encoder.
    is_ours = shared_encoder().fingerprint == prior.encoder
    course = CourseAtlas(atlas, entry_vectors(atlas) if is_ours else None, corpus, concepts, vectors)
    return Lookup(course, concepts, vectors, prior if is_ours else None)


class Lookup:
    def __init__(self, course: CourseAtlas, concepts: Sequence[Concept], vectors: Floats, prior: Prior | None) -> None:
        self.course, self.concepts, self.vectors, self.prior, atlas = course, concepts, vectors, prior, course.atlas
        self.termhood: Floats = vectors @ prior.term_direction if prior else np.zeros(len(concepts))
        self.senses, self.closeness = self.course.senses(concepts, self.vectors)
        self.confidence: Floats = self.senses.max(axis=1).toarray()
        """That the atlas has each concept."""
        self.relevance: Floats = (self.senses * self.course.relevance[atlas.subject]).max(axis=1).toarray()
        """That a subject of this course has it."""
        self.prominence: Floats = (self.senses * self.course.prominence[atlas.subject]).max(axis=1).toarray()
        """That its main subject does."""
        self.core: Floats = (
            (self.senses * (self.course.prominence[atlas.subject] * atlas.is_core)).max(axis=1).toarray()
        )
        """That it is a core concept of the main subject."""
        self.specificity: Floats = np.array([self.course.specificity(concept.name) for concept in concepts])
        as_broad, as_lesson = ((self.senses * each).max(axis=1).toarray() for each in (atlas.is_broad, ~atlas.is_broad))
        self.is_broad: Flags = as_broad > as_lesson
        self.in_main_subject: Flags = (self.senses * self.course.is_main[atlas.subject]).max(axis=1).toarray() >= _SURE
        self.elementary: Floats = (self.senses * atlas.elementary).max(axis=1).toarray() * ~self.in_main_subject
        """From 0 to 1: that many subjects rest on it, and that the course's main subject lacks it."""

    def firm_chains(self) -> Floats:
        """For each pair, the strength of the atlas's shortest chain of firm links between senses that we are sure of.

        A specific name means the same in each subject that has it, so the links of all those subjects count. A link
        that one of them calls loose, or turns round, is not firm.
        """
        atlas, anywhere = self.course.atlas, self.senses.sign() * (self.confidence * self.specificity)[:, None]
        sure = (self.senses.maximum(anywhere) >= _SURE).astype(np.float32)
        firm, loose = (strongest_chains(sure, links) for links in (atlas.firm_ancestors, atlas.loosely_needs))
        chains: Floats = firm * (loose + loose.T + firm.T == 0)
        return chains

    def atlas_signals(self) -> dict[str, Floats]:
        neighbours = self.course.neighbours(self.concepts, self.vectors, self.senses)
        return atlas_signals(self.course.atlas, self.senses, neighbours)

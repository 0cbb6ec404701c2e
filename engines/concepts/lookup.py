"""A course's concepts, looked up in its text and in the atlas."""

from collections.abc import Sequence

import numpy as np

from engines.concepts.arrays import Floats
from engines.concepts.atlas.graph import Atlas
from engines.concepts.atlas.matching import CourseAtlas
from engines.concepts.atlas.signals import atlas_signals
from engines.concepts.atlas.vectors import entry_vectors
from engines.concepts.corpus import Corpus
from engines.concepts.name_signals import name_vectors
from engines.concepts.prior import Prior
from engines.concepts.records import Concept
from engines.progress import Progress, silent
from engines.text.encoder import shared_encoder


class Lookup:
    def __init__(
        self, corpus: Corpus, concepts: Sequence[Concept], atlas: Atlas, prior: Prior, progress: Progress = silent
    ) -> None:
        self.concepts = concepts
        self.vectors = name_vectors([concept.name for concept in concepts], progress)
        # The shipped vectors mean nothing to another encoder.
        is_ours = shared_encoder().fingerprint == prior.encoder
        self.basic_direction = prior.basic_direction if is_ours else None
        self.termhood: Floats = self.vectors @ prior.term_direction if is_ours else np.zeros(len(concepts))
        self.course = CourseAtlas(atlas, entry_vectors(atlas) if is_ours else None, corpus, concepts, self.vectors)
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

    def atlas_signals(self) -> dict[str, Floats]:
        neighbours = self.course.neighbours(self.concepts, self.vectors, self.senses)
        return atlas_signals(self.course.atlas, self.senses, neighbours)

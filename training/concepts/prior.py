"""Fits the whole prior."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import Ridge

from engines.common.arrays import Floats
from engines.concepts.arrays import standardise
from engines.concepts.atlas.graph import Atlas, shipped_atlas
from engines.concepts.atlas.vectors import entry_vectors
from engines.concepts.corpus import Corpus
from engines.concepts.lookup import look_up
from engines.concepts.mentions import find_mentions
from engines.concepts.name_signals import NameSignals
from engines.concepts.prior import Prior
from engines.concepts.text_signals import TextSignals
from engines.text.encoder import shared_encoder
from training.concepts.datasets import DataSet, path_lengths
from training.concepts.experts import TrainingCourse, closeness_expert, direction_expert
from training.concepts.terms import term_direction, term_expert

TRAINING_SETS = ("preap_networks", "metacademy")


def fit_prior(data_sets: Sequence[DataSet]) -> Prior:
    atlas = shipped_atlas()
    prior = Prior(shared_encoder().fingerprint, {}, _basic_direction(atlas), term_direction(atlas))
    courses = [_course(data, atlas, prior) for data in data_sets]
    in_order = [course for course in courses if course.signals["first"].any()]
    prior.experts.update(
        names_lead=direction_expert(courses, ["basic", "everyday", "rarest_word", "in_names", "central"]),
        atlas_lead=direction_expert(courses, ["first_elsewhere", "leads_to_more", "listed_earlier", "earlier_subject"]),
        order=direction_expert(in_order, ["first", "early", "introduced"]),
        reliance=direction_expert(courses, ["spread"]),
        names_close=closeness_expert(courses, ["meanings", "overlap"]),
        atlas_close=closeness_expert(courses, ["meanings", "linked_elsewhere", "kinship", "overlap"]),
        # These signals are alike and the courses are two, so the weights are held near each other.
        text_close=closeness_expert(courses, ["topics", "documents", "nearness", "sentences"], penalty=1),
        breadth=closeness_expert(courses, ["both_spread", "both_central", "both_basic"]),
        term=term_expert(data_sets, atlas),
    )
    return prior


def _basic_direction(atlas: Atlas) -> Floats:
    """Ridge regression from an entry's vector to ln((descendants + 1) / (ancestors + 1)), standardised by subject."""
    ancestors = atlas.ancestors.sign()
    basic = np.log((ancestors.sum(axis=0) + 1) / (ancestors.sum(axis=1) + 1))
    for subject in np.unique(atlas.subject):
        basic[atlas.subject == subject] = standardise(basic[atlas.subject == subject])
    direction: Floats = Ridge(alpha=3).fit(entry_vectors(atlas), basic).coef_.astype(np.float32)
    return direction


def _course(data: DataSet, atlas: Atlas, prior: Prior) -> TrainingCourse:
    corpus, listed = Corpus(data.documents), [concept.name for concept in data.concepts]
    lookup = look_up(corpus, data.concepts, atlas, prior)
    signals = NameSignals(listed, lookup.vectors, corpus.language, prior.basic_direction).signals()
    signals |= TextSignals(corpus, find_mentions(corpus, data.concepts), len(listed)).signals()
    return TrainingCourse(signals | lookup.atlas_signals(), path_lengths(data))

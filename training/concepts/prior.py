"""Fits the whole prior."""

from collections.abc import Sequence

from engines.concepts.corpus import Corpus
from engines.concepts.mentions import find_mentions
from engines.concepts.name_signals import NameSignals, name_vectors
from engines.concepts.prior import Prior
from engines.concepts.text_signals import TextSignals
from engines.text.encoder import shared_encoder
from engines.text.language import Language
from training.concepts.datasets import DataSet
from training.concepts.experts import TrainingCourse, closeness_expert, direction_expert
from training.concepts.reference_graph import build_reference_graph, names_in, path_lengths
from training.concepts.terms import term_direction, term_expert

TRAINING_SETS = ("preap_networks", "metacademy")


def fit_prior(
    with_text: Sequence[DataSet], subject_maps: Sequence[DataSet], in_reference: Sequence[DataSet] = ()
) -> Prior:
    """Unless told otherwise, the reference graph holds every course."""
    everything = [*with_text, *subject_maps]
    in_reference = in_reference or everything
    courses = [_course(data, [other for other in in_reference if other is not data]) for data in everything]
    read = courses[: len(with_text)]
    in_order = [course for course in read if course.signals["first"].any()]
    experts = {
        "names_lead": direction_expert(
            courses, ["basic", "first_elsewhere", "everyday", "rarest_word", "in_names", "central"]
        ),
        "order": direction_expert(in_order, ["first", "early", "introduced"]),
        "reliance": direction_expert(read, ["spread"]),
        "names_close": closeness_expert(courses, ["meanings", "linked_elsewhere", "overlap"]),
        # These signals are alike and the courses are two, so the weights are held near each other.
        "text_close": closeness_expert(read, ["topics", "documents", "nearness", "sentences"], penalty=1),
        "breadth": closeness_expert(read, ["both_spread", "both_central", "both_basic"]),
        "term": term_expert(with_text),
    }
    direction = term_direction(list(names_in(in_reference)))
    return Prior(shared_encoder().fingerprint, experts, build_reference_graph(in_reference), direction)


def _course(data: DataSet, others: Sequence[DataSet]) -> TrainingCourse:
    """Its signals come from a reference graph of the other courses, since a user's course is not in the graph."""
    listed = [concept.name for concept in data.concepts]
    signals = NameSignals(listed, name_vectors(listed), Language("en"), build_reference_graph(others)).signals()
    if data.documents:
        corpus = Corpus(data.documents)
        signals |= TextSignals(corpus, find_mentions(corpus, data.concepts), len(listed)).signals()
    return TrainingCourse(signals, path_lengths(data))

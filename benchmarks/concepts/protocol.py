"""The paper's protocol: concepts that the text never names are dropped, and there are 2.5 noes to a yes."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engines.common.arrays import Flags, Floats, Ints
from engines.concepts.analysis import Analysis
from engines.concepts.answers import AnswerArrays
from engines.concepts.atlas.graph import Atlas
from engines.concepts.corpus import Corpus
from engines.concepts.mentions import find_mentions
from engines.concepts.preprocessing import build_analysis
from engines.concepts.prior import shipped_prior
from engines.concepts.records import Concept
from training.concepts.datasets import DataSet, path_lengths, read_data_set

PAPERS_SETS = ("lecturebank", "mooc_dsa", "mooc_ml", "university")
# The paper draws these sets' noes from all unlisted pairs, and the others' from the pairs judged unrelated.
_RANDOM_NOES = ("lecturebank", "university")
_NOES_TO_A_YES = 2.5
KNOWN_SHARE = 0.7


@dataclass(frozen=True)
class Benchmark:
    name: str
    corpus: Corpus
    concepts: list[Concept]
    analysis: Analysis
    first_named: Ints
    closure: Flags
    """The listed yeses, and all that follows from them."""
    yes: AnswerArrays
    no: AnswerArrays

    def sample(self, seed: int) -> AnswerArrays:
        random = np.random.default_rng(seed)
        pairs = self.yes + self.no[random.permutation(len(self.no))[: int(_NOES_TO_A_YES * len(self.yes))]]
        return pairs[random.permutation(len(pairs))]

    def split_by_pair(self, seed: int) -> tuple[AnswerArrays, AnswerArrays]:
        pairs = self.sample(seed)
        cut = int(KNOWN_SHARE * len(pairs))
        return pairs[:cut], pairs[cut:]

    def split_by_concept(self, seed: int) -> tuple[AnswerArrays, AnswerArrays]:
        """Every test pair has a concept on which there is no answer. As many pairs are known as in the other split."""
        pairs, size = self.sample(seed), len(self.concepts)
        is_seen = np.random.default_rng(seed).permutation(size) < size * KNOWN_SHARE**0.5
        is_known = is_seen[pairs.before] & is_seen[pairs.after]
        return pairs[is_known], pairs[~is_known]


def load_benchmark(folder: Path, atlas: Atlas | None = None) -> Benchmark:
    data = read_data_set(folder)
    corpus = Corpus(data.documents)
    named = np.unique(find_mentions(corpus, data.concepts).concept)
    concepts = sorted((data.concepts[number] for number in named), key=lambda concept: concept.name)
    analysis = build_analysis(corpus, concepts, shipped_prior(), atlas=atlas)
    pairs = [pair for pair in data.pairs if pair.prerequisite in analysis.index and pair.concept in analysis.index]
    listed = AnswerArrays.of(pairs, analysis.index)
    yes, closure = listed[listed.needed], np.isfinite(path_lengths(DataSet(data.name, [], concepts, pairs)))
    may_be_no = ~closure
    may_be_no[yes.after, yes.before] = False
    if data.name in _RANDOM_NOES or listed.needed.all():
        before, after = np.nonzero(may_be_no)
        no = AnswerArrays(before, after, np.zeros(len(before), bool))
    else:
        no = listed[may_be_no[listed.before, listed.after]]
    mentions = find_mentions(corpus, concepts)
    in_order = np.argsort(corpus.position[corpus.document[mentions.first]], kind="stable")
    first_named = np.unique(mentions.concept[in_order], return_index=True)[1]
    return Benchmark(data.name, corpus, concepts, analysis, first_named, closure, yes, no)


def scores(table: Floats, pairs: AnswerArrays) -> Floats:
    return table[pairs.before, pairs.after]


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="a folder with a folder for each data set")
    parser.add_argument("--sets", nargs="+", default=PAPERS_SETS)
    parser.add_argument("--splits", type=int, default=3)
    return parser

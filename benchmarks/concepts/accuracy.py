"""How well `auto` judges pairs, finds concepts, draws a map and chooses questions, beside plain baselines."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
from scipy.special import expit

from benchmarks.concepts.protocol import Benchmark, arguments, f1, load_benchmark, scores
from benchmarks.measure import print_table
from engines.concepts import auto
from engines.concepts.answers import AnswerArrays
from engines.concepts.arrays import differences
from engines.concepts.comparison import auc
from engines.concepts.corpus import split_words
from engines.concepts.drafting import Draft
from engines.concepts.extraction import extract_concepts
from engines.concepts.mentions import without_qualifier
from engines.concepts.prior import Prior, shipped_prior
from engines.concepts.questions import most_informative
from engines.concepts.records import DECISION_THRESHOLD
from engines.text.words import words
from training.concepts.datasets import read_data_set
from training.concepts.prior import TRAINING_SETS, fit_prior
from training.concepts.subject_maps import read_subject_maps

_ASKED, _AT_ONCE, _POOL = 50, 5, 300


def recall(benchmark: Benchmark, found: Iterable[str]) -> float:
    """The share of the listed concepts that are among these names, in any of their spellings."""
    keys = {benchmark.corpus.key(split_words(name)) for name in found}
    spellings = ((without_qualifier(concept.name), *concept.aliases) for concept in benchmark.concepts)
    return float(
        np.mean([any(benchmark.corpus.key(split_words(form)) in keys for form in forms) for forms in spellings])
    )


def frequent_phrases(benchmark: Benchmark, count: int) -> list[str]:
    """Up to three words, none a stop word, by uses times the square of the length."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    weights: Counter[str] = Counter()
    for document in benchmark.corpus.documents:
        run: list[str] = []
        for word in words(document.text):
            run = [*run[-2:], word] if word[0].isalpha() and word[1:] and word not in ENGLISH_STOP_WORDS else []
            weights.update({" ".join(run[-size:]): size**2 for size in range(1, len(run) + 1)})
    return [phrase for phrase, _ in weights.most_common(count)]


def auc_after(benchmark: Benchmark, known: AnswerArrays, test: AnswerArrays) -> float:
    return auc(test.needed, scores(auto.fit(benchmark.analysis, known)[0], test))


def _asked(benchmark: Benchmark, known: AnswerArrays) -> AnswerArrays:
    """The answers that the queue would have gathered, had it only these pairs to ask about."""
    is_asked = np.zeros(len(known), bool)
    while is_asked.sum() < _ASKED:
        log_odds, posterior = auto.fit(benchmark.analysis, known[is_asked])
        waiting = np.flatnonzero(~is_asked)
        pool = waiting[np.argsort(np.abs(scores(log_odds, known[waiting])))[:_POOL]]
        is_asked[pool[most_informative(posterior, log_odds, (known.before[pool], known.after[pool]), _AT_ONCE)]] = True
    return known[is_asked]


def figures(benchmark: Benchmark, prior: Prior, seed: int) -> Iterator[tuple[str, float]]:
    analysis, (known, test) = benchmark.analysis, benchmark.split_by_pair(seed)
    by_order = -differences(benchmark.first_named.astype(float))
    yield "No answers: AUC", auc(test.needed, scores(analysis.prior_log_odds, test))
    yield "… by first appearance", auc(test.needed, scores(by_order, test))
    yield (
        "No answers: an edge outscores its reverse",
        float((scores(analysis.prior_log_odds - analysis.prior_log_odds.T, benchmark.yes) > 0).mean()),
    )
    yield "… by first appearance ", float((scores(by_order, benchmark.yes) > 0).mean())
    yield f"{_ASKED} answers, to the queue's questions: AUC", auc_after(benchmark, _asked(benchmark, known), test)
    yield "… to random questions", auc_after(benchmark, known[:_ASKED], test)
    yield "100 random answers: AUC", auc_after(benchmark, known[:100], test)
    yield "100 yeses and no noes: AUC", auc_after(benchmark, known[known.needed][:100], test)
    yield "70% answered: F1", f1(test.needed, expit(scores(auto.fit(analysis, known)[0], test)) >= DECISION_THRESHOLD)
    if seed == 0:
        before, after = np.array(Draft(analysis, known[:0], analysis.prior_log_odds).drafted).T
        yield "No answers: the map's edges that are listed or follow", float(benchmark.closure[before, after].mean())
        yield "… of any pairs", float(benchmark.closure[~np.eye(len(benchmark.concepts), dtype=bool)].mean())
        top = 2 * len(benchmark.concepts)
        yield (
            "Concepts found",
            recall(benchmark, (concept.name for concept in extract_concepts(benchmark.corpus, top, prior))),
        )
        yield "… by frequent phrases", recall(benchmark, frequent_phrases(benchmark, top))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument(
        "--new-subject", action="store_true", help="refit the prior with no computing in its reference graph"
    )
    args = parser.parse_args()
    prior = shipped_prior()
    if args.new_subject:
        others = read_subject_maps("[!c]*.txt")
        prior = fit_prior([read_data_set(args.data / name) for name in TRAINING_SETS], others, in_reference=others)
    results: dict[str, dict[str, list[float]]] = {}
    for name in args.sets:
        benchmark = load_benchmark(args.data / name, prior)
        for seed in range(args.splits):
            for figure, value in figures(benchmark, prior, seed):
                results.setdefault(figure, {}).setdefault(name, []).append(value)
    means = {figure: [float(np.mean(each)) for each in by_set.values()] for figure, by_set in results.items()}
    print_table(
        ["", *args.sets, "Mean"], ([figure.strip(), *row, float(np.mean(row))] for figure, row in means.items())
    )


if __name__ == "__main__":
    main()

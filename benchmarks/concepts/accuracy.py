"""How well `auto` judges pairs, finds concepts, draws a map and chooses questions, beside plain baselines."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
from scipy.special import expit
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.metrics import f1_score

from benchmarks.concepts.protocol import Benchmark, arguments, load_benchmark, scores
from benchmarks.measure import print_table
from engines.concepts import auto, engine
from engines.concepts.answers import AnswerArrays
from engines.concepts.arrays import differences
from engines.concepts.atlas.files import SHIPPED, Subjects, read_subjects
from engines.concepts.atlas.graph import Atlas, shipped_atlas
from engines.concepts.calibration import calibrated
from engines.concepts.comparison import auc
from engines.concepts.corpus import split_words
from engines.concepts.extraction import extract_concepts
from engines.concepts.mentions import without_qualifier
from engines.concepts.prior import shipped_prior
from engines.concepts.questions import most_informative
from engines.concepts.records import DECISION_THRESHOLD
from engines.text.words import words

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
    weights: Counter[str] = Counter()
    for document in benchmark.corpus.documents:
        run: list[str] = []
        for word in words(document.text):
            run = [*run[-2:], word] if word[0].isalpha() and word[1:] and word not in ENGLISH_STOP_WORDS else []
            weights.update({" ".join(run[-size:]): size**2 for size in range(1, len(run) + 1)})
    return [phrase for phrase, _ in weights.most_common(count)]


def auc_after(benchmark: Benchmark, known: AnswerArrays, test: AnswerArrays) -> float:
    return auc(test.needed, scores(auto.fit(benchmark.analysis, known)[0], test))


def mean_probability(benchmark: Benchmark, known: AnswerArrays) -> float:
    """Over all pairs. It should be the share of them that are related."""
    analysis = benchmark.analysis
    probability = calibrated(auto.fit(analysis, known)[0], analysis.prior_log_odds, known)
    return float(probability[~np.eye(len(probability), dtype=bool)].mean())


def _asked(benchmark: Benchmark, known: AnswerArrays) -> AnswerArrays:
    """The answers that the queue would have gathered, had it only these pairs to ask about."""
    is_asked = np.zeros(len(known), bool)
    while is_asked.sum() < _ASKED:
        log_odds, posterior = auto.fit(benchmark.analysis, known[is_asked])
        waiting = np.flatnonzero(~is_asked)
        pool = waiting[np.argsort(np.abs(scores(log_odds, known[waiting])))[:_POOL]]
        is_asked[pool[most_informative(posterior, log_odds, (known.before[pool], known.after[pool]), _AT_ONCE)]] = True
    return known[is_asked]


def figures(benchmark: Benchmark, atlas: Atlas, seed: int) -> Iterator[tuple[str, float]]:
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
    yield (
        "70% answered: F1",
        f1_score(test.needed, expit(scores(auto.fit(analysis, known)[0], test)) >= DECISION_THRESHOLD),
    )
    if seed == 0:
        yield from map_figures(benchmark)
        yield "No answers: mean probability of any pair", mean_probability(benchmark, known[:0])
        yield "… after 100 yeses", mean_probability(benchmark, known[known.needed][:100])
        top = 2 * len(benchmark.concepts)
        found = [concept.name for concept in extract_concepts(benchmark.corpus, top, shipped_prior(), atlas=atlas)]
        yield "The first 30 found are listed", recall(benchmark, found[:30]) * len(benchmark.concepts) / 30
        yield "Concepts found", recall(benchmark, found)
        yield "… by frequent phrases", recall(benchmark, frequent_phrases(benchmark, top))


def map_figures(benchmark: Benchmark) -> Iterator[tuple[str, float]]:
    analysis, is_true = benchmark.analysis, benchmark.closure
    edges = engine.draw_map(analysis).edges
    pairs = tuple(np.array([(analysis.index[edge.prerequisite], analysis.index[edge.concept]) for edge in edges]).T)
    yield "No answers: arrows that are listed or follow", float(is_true[pairs].mean())
    yield "… of any pairs", float(is_true[~np.eye(len(is_true), dtype=bool)].mean())
    yield "No answers: arrows whose reverse is true", float((is_true.T & ~is_true)[pairs].mean())
    is_likely = np.array([edge.is_likely for edge in edges])
    for name, own in (("Likely", is_likely), ("Possible", ~is_likely)):
        yield f"{name} arrows: mean probability", float(np.array([edge.probability for edge in edges])[own].mean())
        yield f"{name} arrows: listed or follow", float(is_true[pairs][own].mean())


def _without_computing() -> Atlas:
    dropped = {path.stem for path in SHIPPED.glob("*.txt") if "field: computing" in path.read_text(encoding="utf-8")}
    subjects = read_subjects(sorted(SHIPPED.glob("*.txt")))
    kept = [number for number, entry in enumerate(subjects.entries) if entry.subject not in dropped]
    new = {old: number for number, old in enumerate(kept)}
    links = {(new[a], new[b]): is_firm for (a, b), is_firm in subjects.links.items() if a in new and b in new}
    return Atlas(Subjects(subjects.titles, [subjects.entries[number] for number in kept], links))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--new-subject", action="store_true", help="use an atlas with no computing in it")
    args = parser.parse_args()
    atlas = _without_computing() if args.new_subject else shipped_atlas()
    results: dict[str, dict[str, list[float]]] = {}
    for name in args.sets:
        benchmark = load_benchmark(args.data / name, atlas)
        for seed in range(args.splits):
            for figure, value in figures(benchmark, atlas, seed):
                results.setdefault(figure, {}).setdefault(name, []).append(value)
    means = {figure: [float(np.mean(each)) for each in by_set.values()] for figure, by_set in results.items()}
    print_table(
        ["", *args.sets, "Mean"], ([figure.strip(), *row, float(np.mean(row))] for figure, row in means.items())
    )


if __name__ == "__main__":
    main()

"""`auto` against HyperCPRL's training, one answer against the first build, and the memory of a very large map."""

import os
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.concepts.protocol import arguments, load_benchmark
from benchmarks.measure import Cost, in_fresh_process, measure, print_table
from engines.concepts import auto, engine
from engines.concepts.analysis import Analysis
from engines.concepts.records import Document, PairAnswer
from engines.text.folder import data_dir
from training.concepts.datasets import read_data_set

_ANSWERS = 50
_LARGE_CONCEPTS, _LARGE_DOCUMENTS, _LARGE_WORDS = 2000, 5000, 1000


def _against_hypercprl(folder: Path) -> list[object]:
    from engines.concepts import hypercprl

    benchmark = load_benchmark(folder)
    known = benchmark.split_by_pair(0)[0]
    ours = measure(lambda: auto.fit(benchmark.analysis, known), repeats=2).cpu_seconds
    published = measure(lambda: hypercprl.train(benchmark.analysis, known)).cpu_seconds
    return [benchmark.name, len(known), ours, published, f"{published / ours:.0f}×"]


def _large(data: Path) -> list[Document]:
    """Stretches of the data sets' own text, taken at random."""
    words = [
        word
        for folder in sorted(data.iterdir())
        for each in read_data_set(folder).documents
        for word in each.text.split()
    ]
    starts = np.sort(np.random.default_rng(0).integers(len(words) - _LARGE_WORDS, size=_LARGE_DOCUMENTS))
    return [
        Document(str(place), place, " ".join(words[start : start + _LARGE_WORDS])) for place, start in enumerate(starts)
    ]


def _first_build(data: Path, name: str, stored: Path) -> Cost:
    """As a worker meets a new course: the encoder is loaded, but has seen none of its phrases."""
    documents = _large(data) if name == "large" else read_data_set(data / name).documents
    (stored.parent / "encoder").mkdir()
    for compiled in data_dir().glob("encoder/*.onnx"):
        (stored.parent / "encoder" / compiled.name).symlink_to(compiled)
    os.environ["COURSELENS_DATA_DIR"] = str(stored.parent)
    engine.find_concepts([Document("", 0, "Warm up.")])

    def build() -> None:
        concepts = engine.find_concepts(documents, _LARGE_CONCEPTS) if name == "large" else None
        analysis = engine.analyse_course(documents, concepts)
        engine.draw_map(analysis)
        stored.write_bytes(analysis.to_bytes())

    return measure(build)


def _one_answer(data: Path, name: str) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        stored = Path(folder, "analysis")
        first = in_fresh_process(partial(_first_build, data, name, stored))
        saved = stored.read_bytes()
    analysis = Analysis.from_bytes(saved)
    edges = engine.draw_map(analysis).edges[:_ANSWERS]
    answers = [PairAnswer(edge.prerequisite, edge.concept, number % 3 > 0) for number, edge in enumerate(edges)]
    again = measure(lambda: engine.draw_map(Analysis.from_bytes(saved), answers), repeats=3).cpu_seconds
    sizes = [len(analysis.documents), len(analysis.concepts)]
    ratio = f"{first.cpu_seconds / again:.0f}×"
    return [name, *sizes, first.cpu_seconds, again, ratio, round(first.peak_mb), f"{len(saved) / 2**20:.1f}"]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--parts", nargs="+", default=["hypercprl", "answer", "large"])
    args = parser.parse_args()
    names = [*args.sets, "preap_networks"] * ("answer" in args.parts) + ["large"] * ("large" in args.parts)
    header = ["Material", "Documents", "Concepts", "First build, s", "One answer, s", "Ratio", "Peak MB", "Stored MB"]
    print_table(header, (_one_answer(args.data, name) for name in names))
    if "hypercprl" in args.parts:
        rows = (_against_hypercprl(args.data / name) for name in args.sets)
        print_table(["Set", "Answers", "auto, s", "HyperCPRL, s", "Ratio"], rows)


if __name__ == "__main__":
    main()

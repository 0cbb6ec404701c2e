"""A public data set: a folder with documents.csv (or .csv.gz), concepts.csv and pairs.csv."""

import csv
import gzip
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse.csgraph import shortest_path

from engines.common.arrays import Floats
from engines.concepts.records import Concept, Document, PairAnswer


@dataclass(frozen=True)
class DataSet:
    name: str
    documents: list[Document]
    concepts: list[Concept]
    pairs: list[PairAnswer]


def read_data_set(folder: Path) -> DataSet:
    documents = [
        Document(row["document"], float(row["position"]), row["text"], row["course"])
        for row in _rows(folder, "documents")
    ]
    concepts = [
        Concept(row["concept"], tuple(filter(None, row["aliases"].split("|")))) for row in _rows(folder, "concepts")
    ]
    pairs = [PairAnswer(row["prerequisite"], row["concept"], row["label"] == "1") for row in _rows(folder, "pairs")]
    return DataSet(folder.name, documents, concepts, pairs)


def path_lengths(data: DataSet) -> Floats:
    """The length of the shortest chain of prerequisites between each two concepts."""
    number = {concept.name: number for number, concept in enumerate(data.concepts)}
    edges = np.zeros((len(number), len(number)))
    for pair in data.pairs:
        edges[number[pair.prerequisite], number[pair.concept]] = pair.needed
    lengths: Floats = shortest_path(edges)
    return lengths


def _rows(folder: Path, name: str) -> list[dict[str, str]]:
    csv.field_size_limit(2**30)
    path = next(folder.glob(f"{name}.csv*"))
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))

"""Texts to vectors. A long text is read to its end, in passages of equal length."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from engines.errors import UserError
from engines.memory import GpuUse, gpu_use
from engines.messages import _
from engines.progress import Progress, silent
from engines.text import cache
from engines.text.adapter import Adapter, Vectors
from engines.text.backend import Backend, Tokens
from engines.text.backend_choice import fastest_backend
from engines.text.folder import TOKENIZER, ModelFolder, encoder_name, open_model

T = TypeVar("T")

# Texts are encoded and saved in chunks of this size, which bounds the memory and what an interruption loses.
_CHUNK_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class PassageVectors:
    """The passages of some texts, in order. Every text has at least one."""

    vectors: Vectors
    lengths: NDArray[np.float32]
    """Each passage's length in tokens. A blank text has one passage, of length 0, with a zero vector."""
    starts: NDArray[np.intp]
    """The row of each text's first passage."""

    def mean(self, values: Vectors) -> Vectors:
        """The mean of each text's rows of `values`, which has a row for each passage, weighted by their lengths."""
        if len(self.starts) == len(values):
            return values
        weights = np.maximum(self.lengths, 1)[:, None]
        total = np.add.reduceat(values * weights, self.starts)
        return np.asarray(total / np.add.reduceat(weights, self.starts), np.float32)


def unit(vectors: Vectors) -> Vectors:
    """Each row scaled to length 1. A zero row stays zero."""
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


class Encoder:
    def __init__(self, model: ModelFolder, adapter: Adapter | None = None, backend: Backend | None = None) -> None:
        """An adapter that was trained on other weights is ignored."""
        self.model = model
        self.adapter = adapter if adapter and adapter.encoder == model.fingerprint else None
        self.fingerprint = model.fingerprint
        self.dimensions: int = model.config.get("hidden_size") or model.config["dim"]
        self.window = self.adapter.window if self.adapter else model.window
        self.backend = backend or fastest_backend(model, self.adapter)
        tuning = self.adapter.name if self.adapter else "plain"
        self._variant = f"{self.fingerprint}-{tuning}-{self.backend.precision}-{self.window}"

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> Vectors:
        """A unit vector for each text, or zeros for a blank one."""
        passages = self.passages(texts, progress)
        return unit(passages.mean(passages.vectors))

    def passages(self, texts: Sequence[str], progress: Progress = silent) -> PassageVectors:
        """Only texts that the cache lacks go through the model."""
        keys = [cache.key_of(text) for text in texts]
        distinct = {key: text for key, text in zip(keys, texts, strict=True) if text.strip()}
        stored = cache.read(self._variant, list(distinct))
        new = sorted((key for key in distinct if key not in stored), key=lambda key: (len(distinct[key]), key))
        sizes = np.cumsum([0, *(len(distinct[key]) for key in new)])
        edges = [*np.unique(sizes[:-1] // _CHUNK_CHARACTERS, return_index=True)[1], len(new)]
        for first, last in pairwise(edges):
            shares = sizes[[first, last]] / sizes[-1]
            rows = self._cache_values([distinct[key] for key in new[first:last]], progress, *shares)
            chunk = dict(zip(new[first:last], rows, strict=True))
            cache.write(self._variant, chunk)
            stored.update(chunk)

        blank = np.zeros(self.dimensions + 1, np.float16).tobytes()
        values = [stored.get(key, blank) for key in keys]
        table = np.frombuffer(b"".join(values), np.float16).reshape(-1, self.dimensions + 1)
        starts = np.cumsum([0, *(len(value) // len(blank) for value in values)])[:-1]
        return PassageVectors(table[:, 1:].astype(np.float32), table[:, 0].astype(np.float32), starts)

    def token_vectors(self, texts: Sequence[str], progress: Progress = silent) -> list[NDArray[np.float16]]:
        """A vector for every token of each text. These are too large to cache."""
        split = self.split(texts)
        results = self._map(
            lambda batch: [vectors.astype(np.float16) for vectors in self.backend.token_vectors(batch)],
            [passage for passages in split for passage in passages],
            lambda done: progress(_("Reading the texts word by word"), done),
        )
        return [np.concatenate([next(results) for _passage in passages]) for passages in split]

    def split(self, texts: Sequence[str]) -> list[list[Tokens]]:
        """Each text's passages as token ids, each with the model's opening and closing tokens."""
        split: list[list[Tokens]] = []
        for encoding in self._tokenizer.encode_batch_fast([text.encode(errors="replace").decode() for text in texts]):
            ids = encoding.ids
            if len(ids) <= self.window:
                split.append([ids])
                continue
            parts = np.array_split(ids[1:-1], -(-(len(ids) - 2) // (self.window - 2)))
            split.append([[ids[0], *part.tolist(), ids[-1]] for part in parts])
        return split

    def _cache_values(self, texts: Sequence[str], progress: Progress, start: float, end: float) -> list[bytes]:
        """What the cache holds for each text: the length and the vector of each passage, in half precision."""
        progress(_("Reading the texts"), start)
        split = self.split(texts)
        flat = [passage for passages in split for passage in passages]
        table = np.empty((len(flat), self.dimensions + 1), np.float16)
        table[:, 0] = [len(passage) for passage in flat]
        pooled = self._map(
            self.backend.pooled, flat, lambda done: progress(_("Reading the texts"), start + done * (end - start))
        )
        table[:, 1:] = list(pooled)
        return [table[first:last].tobytes() for first, last in pairwise(np.cumsum([0, *map(len, split)]))]

    def _map(
        self, run: Callable[[list[Tokens]], Iterable[T]], passages: Sequence[Tokens], report: Callable[[float], None]
    ) -> Iterator[T]:
        """The result for each passage in turn, computed in batches of similar length."""
        batches = batches_by_length(
            [len(each) for each in passages], self.backend.batch_tokens, self.backend.allows_padding
        )
        results: dict[int, T] = {}
        pool = ThreadPoolExecutor(self.backend.threads)
        try:
            outputs = pool.map(lambda batch: run([passages[row] for row in batch]), batches)
            for done, (batch, output) in enumerate(zip(batches, outputs, strict=True), 1):
                results.update(zip(batch, output, strict=True))
                if done % 16 == 0 or done == len(batches):
                    report(done / len(batches))
        finally:
            pool.shutdown(cancel_futures=True)
        return (results[row] for row in range(len(passages)))

    @cached_property
    def _tokenizer(self) -> Any:
        path = self.model.path / TOKENIZER
        with _loading:
            if path not in _tokenizers:
                from tokenizers import Tokenizer

                try:
                    tokenizer = Tokenizer.from_file(str(path))
                except Exception as error:  # It raises nothing narrower.
                    raise UserError(
                        _("{path} is damaged. Download or copy the text encoder again.", path=path)
                    ) from error
                tokenizer.no_padding()
                tokenizer.no_truncation()
                _tokenizers[path] = tokenizer
            return _tokenizers[path]


def batches_by_length(lengths: Sequence[int], budget: int, allows_padding: bool = True) -> list[list[int]]:
    """Row numbers in batches of at most `budget` tokens with padding; without `allows_padding`, of one length each."""
    budget //= 8 if gpu_use() == GpuUse.SMALL_BATCHES else 1
    batches: list[list[int]] = []
    for row in sorted(range(len(lengths)), key=lambda row: -lengths[row]):
        longest = lengths[batches[-1][0]] if batches else 0
        if batches and longest * (len(batches[-1]) + 1) <= budget and (allows_padding or lengths[row] == longest):
            batches[-1].append(row)
        else:
            batches.append([row])
    return batches


_loading = threading.Lock()
_tokenizers: dict[object, Any] = {}
_encoders: dict[tuple[str, Adapter | None, bool], Encoder] = {}


def shared_encoder(adapter: Adapter | None = None, progress: Progress = silent) -> Encoder:
    """The encoder that COURSELENS_ENCODER names, or the default one, loaded once in each process."""
    key = (encoder_name(), adapter, gpu_use() == GpuUse.CPU)
    with _loading:
        if key not in _encoders:
            _encoders[key] = Encoder(open_model(key[0], progress), adapter)
        return _encoders[key]

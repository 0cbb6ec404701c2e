"""The encoder and the two published methods on the GPU against the CPU."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch

from benchmarks.comments.datasets import comments_of
from benchmarks.measure import print_table
from engines.comments import bert_gcn, textcnn_fdc
from engines.comments.corpus import corpus_of
from engines.comments.records import LABELS, Survey
from engines.comments.token_vectors import TokenVectors
from engines.device import best_device
from engines.progress import silent
from engines.text import cache
from engines.text.adapter import Vectors
from engines.text.backend import Backend
from engines.text.encoder import Encoder, shared_encoder
from engines.text.onnx_backend import OnnxBackend
from engines.text.torch_backend import TorchBackend

CPU = torch.device("cpu")
LEAST_COSINE, LEAST_AGREEMENT = 0.98, 0.97


def timed(work: Callable[[], Vectors]) -> tuple[Vectors, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def encoders(data: Path, count: int) -> Iterator[list[object]]:
    texts = list(dict.fromkeys(each.text for each in comments_of(data / "coursera")))[:count]
    model = shared_encoder().model
    reference = None
    backends: list[tuple[str, Backend]] = [
        ("CPU, fp32", TorchBackend(model, None, CPU)),
        ("CPU, int8", OnnxBackend(model, None)),
        ("GPU", TorchBackend(model, None, best_device())),
    ]
    for name, backend in backends:
        encoder = Encoder(model, backend=backend)
        encoder.encode([f"Warming up {'again ' * times}" for times in range(50)])
        cache.forget(texts)
        vectors, seconds = timed(partial(encoder.encode, texts))
        reference = vectors if reference is None else reference
        cosine = np.vecdot(vectors, reference).mean()
        yield [f"{name} ({encoder.backend.precision})", round(len(texts) / seconds), f"{cosine:.4f}"]
        if cosine < LEAST_COSINE:
            raise SystemExit(f"The encoder's vectors differ on “{name}”.")


def networks(data: Path, count: int) -> Iterator[list[object]]:
    corpus = corpus_of(Survey(comments_of(data / "youtube_spam")[:count]))
    train_rows, test_rows = np.arange(0, corpus.size, 2), np.arange(1, corpus.size, 2)
    for name, method in [("bert-gcn", bert_gcn), ("textcnn-fdc", textcnn_fdc)]:
        results = []
        for device in (CPU, best_device(), best_device()):
            tokens = TokenVectors(corpus, shared_encoder(), device)
            tokens.keep(np.arange(corpus.size), silent)
            results.append(timed(partial(method.predict, tokens, LABELS.index("junk"), train_rows, test_rows, silent)))
        (on_cpu, cpu_seconds), (first, _), (on_gpu, gpu_seconds) = results
        agreement = np.mean((on_cpu > 0.5) == (on_gpu > 0.5)).item()
        yield [name, cpu_seconds, gpu_seconds, agreement, f"{abs(first - on_gpu).max():.1e}"]
        if agreement < LEAST_AGREEMENT:
            raise SystemExit("CUDA and the CPU disagree.")


def report(data: Path, count: int = 4000) -> None:
    print_table(["Encoder", "Comments a second", "Mean cosine to fp32"], encoders(data, count))
    print()
    header = ["Method", "CPU, s", "GPU, s", "Same label", "Largest change on a second GPU run"]
    print_table(header, networks(data, count))

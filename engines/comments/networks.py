"""What the two published networks share: word vectors, the TextCNN and the training loop. It imports torch."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from engines.comments.corpus import Corpus, Rows
from engines.progress import Progress
from engines.text.encoder import Encoder, batches_by_length

WIDTHS = (1, 2, 3, 4, 5, 6)
FILTERS = 128

_BATCH = 64
_EPOCHS = 4
_FEWEST_STEPS = 80
_BATCH_TOKENS = 8192
# Word vectors take 768 bytes each, so only this many are held for training, and as many again for one lot.
_HELD_CHARACTERS = 2_000_000
_LOT_CHARACTERS = 400_000


class WordVectors:
    """The encoder's vector for every token. Those that are trained on are kept; the rest are made in lots."""

    def __init__(self, corpus: Corpus, encoder: Encoder, device: torch.device) -> None:
        self.corpus = corpus
        self.encoder = encoder
        self.device = device
        self._characters = np.array([len(text) for text in corpus.texts])[corpus.text_of]
        self._held: dict[int, NDArray[np.float16]] = {}

    def hold(self, rows: Rows, progress: Progress) -> Rows:
        """Keep the vectors of these rows, or of a sample if they are too many, and say which."""
        shuffled = np.random.default_rng(0).permutation(rows)
        kept = np.sort(shuffled[np.cumsum(self._characters[shuffled]) <= _HELD_CHARACTERS])
        self._held.update(self._encode(kept, progress))
        return kept

    def training_batches(self, rows: Rows, rng: np.random.Generator) -> list[Rows]:
        """Batches of roughly one length, in random order."""
        order = rows[np.argsort(self._characters[rows] * rng.lognormal(0, 0.3, len(rows)))]
        batches = [
            batch[part]
            for batch in np.array_split(order, -(-len(rows) // _BATCH))
            for part in batches_by_length(self._lengths(batch, self._held), 4 * _BATCH_TOKENS)
        ]
        return [batches[index] for index in rng.permutation(len(batches))]

    def padded(self, rows: Rows, held: dict[int, NDArray[np.float16]] | None = None) -> tuple[Tensor, Tensor]:
        """Rows × tokens × width, and a mask that is true on real tokens."""
        vectors = [torch.from_numpy((held or self._held)[text]) for text in self.corpus.text_of[rows]]
        words = nn.utils.rnn.pad_sequence(vectors, batch_first=True).to(self.device).float()
        mask = torch.arange(words.shape[1]) < torch.tensor([len(each) for each in vectors])[:, None]
        return words, mask.to(self.device)

    def chances(
        self, rows: Rows, logits: Callable[[Rows, Tensor, Tensor], Tensor], progress: Progress
    ) -> NDArray[np.float32]:
        """The chance of the second class for each row, from a network's logits for a padded batch."""
        chances = np.empty(len(rows), np.float32)
        order = np.lexsort((self.corpus.text_of[rows], self._characters[rows]))
        lots = np.split(order, np.flatnonzero(np.diff(np.cumsum(self._characters[rows[order]]) // _LOT_CHARACTERS)) + 1)
        for done, lot in enumerate(lots):
            progress("Scoring the comments", done / len(lots))
            held = self._held | self._encode(rows[lot], lambda *_: None)
            for batch in batches_by_length(self._lengths(rows[lot], held), _BATCH_TOKENS):
                some = rows[lot[batch]]
                with torch.inference_mode():
                    chances[lot[batch]] = logits(some, *self.padded(some, held)).softmax(dim=1)[:, 1].cpu().numpy()
        return chances

    def _lengths(self, rows: Rows, held: dict[int, NDArray[np.float16]]) -> list[int]:
        return [len(held[text]) for text in self.corpus.text_of[rows]]

    def _encode(self, rows: Rows, progress: Progress) -> dict[int, NDArray[np.float16]]:
        new = sorted(set(self.corpus.text_of[rows].tolist()) - self._held.keys())
        vectors = self.encoder.token_vectors([self.corpus.texts[text] for text in new], progress) if new else []
        return dict(zip(new, vectors, strict=True))


class TextCnn(nn.Module):
    """Convolutions of several widths over a comment's word vectors, each pooled to its maximum."""

    def __init__(self, width: int, sizes: Sequence[int] = WIDTHS, filters: int = FILTERS) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(nn.Linear(size * width, filters) for size in sizes)
        self.sizes = sizes
        self.dropout = nn.Dropout(0.5)
        self.features = len(sizes) * filters

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        # As matrix products over the real tokens alone, which spends nothing on padding.
        longest = max(self.sizes)
        windows = (
            nn.functional.pad(words, (0, 0, 0, longest - 1)).unfold(1, longest, 1).transpose(2, 3)[mask].flatten(1)
        )
        found = torch.cat([each(windows[:, : each.in_features]) for each in self.convolutions], dim=1).relu()
        spread = found.new_zeros(*mask.shape, self.features).index_put((mask,), found)
        pooled: Tensor = self.dropout(spread.max(dim=1).values)
        return pooled


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[np.random.Generator]:
    """The same weights and dropout on every run, without disturbing the process's own generators."""
    # A GPU otherwise adds up a node's edges in any order.
    loose = device.type == "cuda" and not torch.are_deterministic_algorithms_enabled()
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        if loose:
            torch.use_deterministic_algorithms(True, warn_only=True)
        try:
            yield np.random.default_rng(seed)
        finally:
            if loose:
                torch.use_deterministic_algorithms(False)


def train(
    network: nn.Module,
    loss: Callable[[Rows], Tensor],
    words: WordVectors,
    rows: Rows,
    rng: np.random.Generator,
    progress: Progress,
) -> None:
    batches = [batch for _ in range(_EPOCHS) for batch in words.training_batches(rows, rng)]
    while len(batches) < _FEWEST_STEPS:
        batches += words.training_batches(rows, rng)
    optimiser = torch.optim.Adam(network.parameters(), 1e-3, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(batches))
    network.train()
    for step, batch in enumerate(batches):
        progress("Training on your labels", step / len(batches))
        optimiser.zero_grad()
        loss(batch).backward()
        optimiser.step()
        schedule.step()
    network.eval()

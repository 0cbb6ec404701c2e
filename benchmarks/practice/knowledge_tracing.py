"""A small deep knowledge-tracing model (Piech and others, 2015): an LSTM over each student's first tries."""

import copy

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.practice.classes import Split
from engines.common.arrays import Floats
from engines.practice.arrays import positions_in_run, starts_run

_WIDTH = 64
_BATCH = 16
_MOST_EPOCHS, _PATIENCE = 100, 5


class KnowledgeTracer(nn.Module):
    def __init__(self, problems: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(2 * problems, _WIDTH)
        self.memory = nn.LSTM(_WIDTH, _WIDTH, batch_first=True)
        self.head = nn.Sequential(nn.Dropout(0.3), nn.Linear(_WIDTH, problems))

    def forward(self, problem: Tensor, right: Tensor) -> Tensor:
        logits: Tensor = self.head(self.memory(self.embedding(2 * problem + right))[0])
        return logits

    def loss(self, problem: Tensor, right: Tensor, real: Tensor) -> Tensor:
        length = int(real.sum(dim=1).max())
        problem, right, real = problem[:, :length], right[:, :length], real[:, 1:length] > 0
        logits = self(problem, right)[:, :-1].gather(2, problem[:, 1:, None])[..., 0]
        return functional.binary_cross_entropy_with_logits(logits[real], right[:, 1:][real].float())


def knowledge_tracing(split: Split) -> Floats:
    """Trained until it stops improving on a seventh of the students."""
    torch.manual_seed(0)
    answers, counts = split.past.answers, split.past.answer_counts
    padded = np.zeros((3, len(counts), counts.max()), np.int64)
    steps = positions_in_run(starts_run(answers.student))
    padded[:, answers.student, steps] = answers.problem, answers.right, np.ones(len(answers))
    table = torch.from_numpy(padded)
    held_out = torch.arange(len(counts)) % 7 == 0
    train, model = table[:, ~held_out], KnowledgeTracer(split.past.shape[1])
    optimiser = torch.optim.Adam(model.parameters(), lr=0.005)
    best_loss, best_epoch, best = np.inf, 0, model
    for epoch in range(_MOST_EPOCHS):
        model.train()
        for batch in torch.randperm(train.shape[1]).split(_BATCH):
            optimiser.zero_grad()
            model.loss(*train[:, batch]).backward()
            optimiser.step()
        with torch.no_grad():
            loss = float(model.eval().loss(*table[:, held_out]))
        if loss < best_loss:
            best_loss, best_epoch, best = loss, epoch, copy.deepcopy(model)
        elif epoch - best_epoch >= _PATIENCE:
            break
    with torch.no_grad():
        chances: Floats = best(table[0], table[1]).sigmoid().numpy()
    student = split.student[split.soon]
    return chances[student, counts[student] - 1, split.problem[split.soon]]

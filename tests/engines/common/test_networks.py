from concurrent.futures import ThreadPoolExecutor

import torch
from torch import nn
from torch_geometric.nn import DenseGCNConv, GATConv

from engines.common.networks import Dropout, InitialiseFrom


def parameters():
    layers = [nn.Linear(4, 4), nn.Embedding(3, 4), nn.MultiheadAttention(4, 2), DenseGCNConv(4, 4), GATConv(4, 4)]
    return torch.cat([torch.randn(3), *(each.flatten() for each in nn.ModuleList(layers).parameters())])


def run(seed):
    generator = torch.Generator().manual_seed(seed)
    with InitialiseFrom(generator):
        values = parameters()
    return Dropout(0.3, generator)(values)


def test_the_numbers_are_those_that_torch_draws_from_the_same_seed():
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(5)
        expected = nn.Dropout(0.3)(parameters())
    assert torch.equal(run(5), expected)


def test_runs_in_threads_equal_runs_alone_and_leave_the_global_generator():
    before = torch.get_rng_state()
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(run, range(8)))
    assert all(torch.equal(each, run(seed)) for seed, each in enumerate(together))
    assert torch.equal(torch.get_rng_state(), before)


def test_nothing_is_dropped_after_training():
    assert Dropout(0.5, torch.Generator()).eval()(torch.ones(9)).tolist() == [1] * 9

"""Any encoder that transformers knows: bf16 on a GPU, full precision on the CPU."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch

from engines.text.adapter import Adapter, Vectors
from engines.text.backend import Tokens
from engines.text.folder import ModelFolder


def load_network(model: ModelFolder, layers: Sequence[int] = ()) -> Any:
    from transformers import AutoModel
    from transformers.utils import logging

    logging.disable_progress_bar()
    # cuDNN's attention builds a plan for every shape of batch, and ours all differ.
    torch.backends.cuda.enable_cudnn_sdp(False)
    network = AutoModel.from_pretrained(model.path, dtype=torch.float32)
    if layers:
        network.encoder.layer = torch.nn.ModuleList(network.encoder.layer[layer] for layer in layers)
    return network


def pad(batch: Sequence[Tokens], device: torch.device, filler: int = 0) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids as one matrix, and a mask that is true on the real ones."""
    lengths = np.array([len(tokens) for tokens in batch])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.full(mask.shape, filler)
    ids[mask] = np.concatenate(batch)
    return torch.from_numpy(ids).to(device), torch.from_numpy(mask).to(device)


def mean_pool(hidden: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    return (hidden.float() * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)


class TorchBackend:
    threads = 1
    allows_padding = True

    def __init__(self, model: ModelFolder, adapter: Adapter | None, device: torch.device) -> None:
        on_gpu = device.type == "cuda"
        self._dtype = torch.bfloat16 if on_gpu and torch.cuda.is_bf16_supported(False) else torch.float32
        self.precision = str(self._dtype).removeprefix("torch.")
        self.batch_tokens = 32_768 if on_gpu else 1024
        self._model = model
        self._adapter = adapter
        self._device = device

    def token_vectors(self, batch: Sequence[Tokens]) -> list[Vectors]:
        hidden = self._run(batch)[0].float().cpu().numpy()
        return [vectors[: len(tokens)] for vectors, tokens in zip(hidden, batch, strict=True)]

    def pooled(self, batch: Sequence[Tokens]) -> Vectors:
        hidden, mask = self._run(batch)
        return (hidden[:, 0].float() if self._model.pools_first_token else mean_pool(hidden, mask)).cpu().numpy()

    def _run(self, batch: Sequence[Tokens]) -> tuple[torch.Tensor, torch.Tensor]:
        network = self._network
        ids, mask = pad(batch, self._device, self._model.config.get("pad_token_id") or 0)
        with torch.inference_mode():
            return network(input_ids=ids, attention_mask=mask).last_hidden_state, mask

    @cached_property
    def _network(self) -> Any:
        network = load_network(self._model, self._adapter.layers if self._adapter else ()).requires_grad_(False)
        for name, change in (self._adapter.changes() if self._adapter else {}).items():
            network.get_parameter(name).add_(torch.from_numpy(change))
        return network.to(self._device, self._dtype).eval()

"""Finding the encoder's files, and what they say about the model."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from numpy.typing import NDArray

from engines.errors import UserError
from engines.messages import _
from engines.progress import Progress

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.json"
_CONFIG = "config.json"
_POOLING = "1_Pooling/config.json"
_WINDOW = "sentence_bert_config.json"


@dataclass(frozen=True)
class TensorLocation:
    dtype: str
    shape: tuple[int, ...]
    start: int
    end: int


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    config: dict[str, Any]
    tensors: dict[str, TensorLocation]
    fingerprint: str
    """The same for every copy of these weights, whatever its name or place."""
    window: int
    """How many tokens the model was made to read at once."""
    pools_first_token: bool

    def weight(self, name: str) -> NDArray[Any]:
        """A 16- or 32-bit tensor, mapped from the file."""
        tensor = self.tensors[name]
        dtype = {"F32": "<f4", "F16": "<f2"}[tensor.dtype]
        return np.asarray(np.memmap(self.path / WEIGHTS, dtype, "r", tensor.start, tensor.shape))


def data_dir() -> Path:
    return Path(os.environ.get("COURSELENS_DATA_DIR") or platformdirs.user_data_dir("courselens"))


def encoder_name() -> str:
    return os.environ.get("COURSELENS_ENCODER") or DEFAULT_ENCODER


def open_model(name: str, progress: Progress) -> ModelFolder:
    """The model in the folder `name`, or else the one of that name on the Hugging Face Hub."""
    local = Path(name).expanduser()
    path = local if local.is_dir() else _in_hub_cache(name) or _download(name, progress)
    if missing := [file for file in (_CONFIG, TOKENIZER, WEIGHTS) if not (path / file).is_file()]:
        raise UserError(
            _("The text encoder in {path} lacks {files}. Check COURSELENS_ENCODER.", path=path, files=missing)
        )
    try:
        config = _read_json(path / _CONFIG)
        tensors = _read_header(path / WEIGHTS)
        positions = min(config.get("max_position_embeddings", 512), 512)
        return ModelFolder(
            path,
            config,
            tensors,
            _fingerprint(path / WEIGHTS, tensors),
            window=min(_read_json(path / _WINDOW).get("max_seq_length") or positions, positions),
            pools_first_token=_read_json(path / _POOLING).get("pooling_mode_cls_token", False),
        )
    except ValueError as error:
        raise UserError(_("The text encoder in {path} is damaged. Download or copy it again.", path=path)) from error


def _read_json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}


def _read_header(weights: Path) -> dict[str, TensorLocation]:
    """Where each weight lies in a safetensors file. Its own library would copy what it reads."""
    size = weights.stat().st_size
    with weights.open("rb") as file:
        body = 8 + int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(min(body, size))[: body - 8])
    tensors = {
        name: TensorLocation(
            entry["dtype"], tuple(entry["shape"]), *(body + offset for offset in entry["data_offsets"])
        )
        for name, entry in header.items()
        if name.endswith((".weight", ".bias"))
    }
    if any(tensor.end > size for tensor in tensors.values()):
        raise ValueError("the file is cut short")
    return tensors


def _fingerprint(weights: Path, tensors: dict[str, TensorLocation]) -> str:
    """A hash of the start of every tensor: any retraining changes it, and it takes a millisecond."""
    digest = hashlib.sha256()
    with weights.open("rb") as file:
        for name, tensor in sorted(tensors.items()):
            file.seek(tensor.start)
            digest.update(name.encode() + file.read(min(tensor.end - tensor.start, 256)))
    return digest.hexdigest()[:16]


def _in_hub_cache(name: str) -> Path | None:
    """Its place in the Hub's documented cache. The library's own look-up first loads an HTTP client, for 0.2 s."""
    from huggingface_hub.constants import HF_HUB_CACHE

    model = Path(HF_HUB_CACHE, "models--" + name.replace("/", "--"))
    try:
        path = model / "snapshots" / (model / "refs" / "main").read_text().strip()
    except OSError:
        return None
    # The weights are downloaded last, so having them means having everything.
    return path if (path / WEIGHTS).is_file() else None


def _download(name: str, progress: Progress) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download
    from huggingface_hub.errors import EntryNotFoundError

    progress(_("Downloading the text encoder"), 0)
    try:
        snapshot_download(
            name, allow_patterns=[_CONFIG, TOKENIZER, _POOLING, _WINDOW], tqdm_class=_progress_bar_class(None)
        )
        weights = hf_hub_download(name, WEIGHTS, tqdm_class=_progress_bar_class(progress))
    except (OSError, ValueError, EntryNotFoundError) as error:
        raise UserError(
            _(
                "The text encoder {name} is not a folder, and could not be downloaded. Check the name and the network, "
                "or set COURSELENS_ENCODER to a local folder that holds the model's {files}. Grades work without it.",
                name=name,
                files=[_CONFIG, TOKENIZER, WEIGHTS],
            )
        ) from error
    return Path(weights).parent


def _progress_bar_class(progress: Progress | None) -> Any:
    """A class of progress bar that reports to `progress` instead of drawing."""
    from tqdm import tqdm

    class Bar(tqdm):
        def display(self, *_args: object, **_options: object) -> None:
            if progress and self.total:
                progress(_("Downloading the text encoder"), min(self.n / self.total, 1))

        def close(self) -> None:
            self.leave = False
            super().close()

    return Bar

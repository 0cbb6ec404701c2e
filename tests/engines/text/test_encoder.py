import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file

from engines.errors import UserError
from engines.memory import GpuUse
from engines.progress import silent
from engines.text import cache
from engines.text.adapter import Adapter
from engines.text.encoder import Encoder, batches_by_length, shared_encoder
from engines.text.folder import open_model
from support.encoders import WIDTH, WINDOW, tiny_encoder

TEXTS = ["too fast", "a long comment that takes several passages to read", "ok"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSELENS_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("COURSELENS_ENCODER", str(tmp_path / "model"))
    return tiny_encoder(tmp_path / "model", layers=2)


def new_encoder(folder, adapter=None):
    return Encoder(open_model(str(folder), silent), adapter)


def record_passages(encoder):
    """The passages that reach the model from now on."""
    seen, pooled = [], encoder.backend.pooled
    encoder.backend.pooled = lambda batch: (seen.extend(batch), pooled(batch))[1]
    return seen


def adapter_for(folder, fingerprint):
    rng = np.random.default_rng(1)
    layer = "encoder.layer.0.output.dense"
    change = {f"{layer}.up": rng.normal(size=(WIDTH, 2)), f"{layer}.down": rng.normal(size=(2, WIDTH))}
    save_file(change, folder / "adapter.safetensors")
    return Adapter(folder / "adapter.safetensors", "test", fingerprint, WINDOW, layers=(1,))


def test_texts_become_unit_vectors_and_blanks_become_zeros():
    vectors = shared_encoder().encode([*TEXTS, "", " \n", "\ud800"])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 1, 1, 0, 0, 1], abs=1e-5)
    assert shared_encoder().encode([]).shape == (0, WIDTH)


def test_a_process_loads_it_once():
    assert shared_encoder() is shared_encoder()


@pytest.mark.parametrize("tuned", [False, True])
def test_int8_agrees_with_transformers(folder, tuned):
    import torch

    from engines.text.torch_backend import TorchBackend

    model = open_model(str(folder), silent)
    adapter = adapter_for(folder, model.fingerprint) if tuned else None
    fast, exact = Encoder(model, adapter), Encoder(model, adapter, TorchBackend(model, adapter, torch.device("cpu")))
    assert np.vecdot(fast.encode(TEXTS), exact.encode(TEXTS)).min() > 0.999
    for ours, theirs in zip(fast.token_vectors(TEXTS), exact.token_vectors(TEXTS), strict=True):
        assert np.abs(ours - theirs).mean() < 0.03


def test_a_vector_does_not_depend_on_its_batch(folder):
    texts = ["".join(letters) for letters in np.random.default_rng(0).choice(list("abcdefgh"), (40, 9))]
    encoder = new_encoder(folder)
    with cache.read_only():
        assert (encoder.encode(texts) == [encoder.encode([text])[0] for text in texts]).all()


def test_a_text_is_encoded_once_and_gives_the_same_vector_afterwards(folder):
    first, second = new_encoder(folder), new_encoder(folder)
    seen = record_passages(first)
    before = first.encode(["too fast", "ok", "too fast"])
    assert len(seen) == 2
    seen = record_passages(second)
    after = second.encode(["new", "too fast"])
    assert len(seen) == 1
    assert (after[1] == before[0]).all()


def test_the_end_of_a_long_text_counts(folder):
    encoder = new_encoder(folder)
    passages = encoder.passages(["a" * 500 + "b" * 10, "a" * 510])
    assert passages.lengths.max() <= WINDOW
    assert (passages.lengths[: passages.starts[1]] - 2).sum() == 510
    assert np.abs(passages.vectors[passages.starts[1] - 1] - passages.vectors[-1]).max() > 0.1


def test_the_cache_holds_no_text_and_forgets_for_every_model(folder, tmp_path):
    encoders = new_encoder(folder), new_encoder(tiny_encoder(tmp_path / "other", seed=1))
    for encoder in encoders:
        encoder.encode(["secret words", "kept"])
    file = tmp_path / "data" / "encoder" / "vectors.sqlite"
    assert b"secret" not in file.read_bytes()
    cache.forget(["secret words"])
    assert cache.key_of("secret words") not in file.read_bytes()
    for encoder in encoders:
        seen = record_passages(encoder)
        encoder.encode(["secret words", "kept"])
        assert len(seen) == 1


def test_an_adapter_fits_any_copy_of_its_model_and_no_other(folder, tmp_path):
    plain = new_encoder(folder)
    adapter = adapter_for(folder, plain.fingerprint)
    copy = new_encoder(shutil.copytree(folder, tmp_path / "copy"), adapter)
    assert np.vecdot(plain.encode(TEXTS), copy.encode(TEXTS)).max() < 0.99
    assert new_encoder(tiny_encoder(tmp_path / "other", seed=1), adapter).adapter is None


def test_converting_at_the_same_time_gives_one_good_file(folder, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: new_encoder(folder).encode(TEXTS), range(4)))
    assert all((each == results[0]).all() for each in results)
    assert sorted(path.suffix for path in (tmp_path / "data" / "encoder").iterdir()) == [".onnx", ".onnx", ".sqlite"]


def test_progress_rises_to_the_end(folder):
    shares = []
    new_encoder(folder).encode(["a" * size for size in range(1, 200)], lambda _, done: shares.append(done))
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)


@pytest.mark.parametrize("file", ["model.safetensors", "config.json", "tokenizer.json"])
def test_a_missing_or_damaged_file_is_named(folder, file):
    (folder / file).write_bytes((folder / file).read_bytes()[:-20])
    with pytest.raises(UserError, match="damaged"):
        new_encoder(folder).encode(TEXTS)
    (folder / file).unlink()
    with pytest.raises(UserError, match=f"lacks {file}"):
        new_encoder(folder)


def python(code, **env):
    return subprocess.run([sys.executable, "-c", code], env=os.environ | env, capture_output=True, text=True)


@pytest.mark.skipif(shutil.which("nvidia-smi"), reason="a GPU needs torch")
def test_the_cpu_path_does_not_import_torch():
    code = "import sys, engines.text.encoder as e; e.shared_encoder().encode(['hi']); print('torch' in sys.modules)"
    assert python(code).stdout == "False\n"


def test_without_a_network_the_error_says_how_to_use_a_folder(tmp_path):
    code = "import engines.text.encoder as e; e.shared_encoder()"
    error = python(code, COURSELENS_ENCODER="", HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path)).stderr.splitlines()[-1]
    assert "UserError" in error
    assert "set COURSELENS_ENCODER to a local folder" in error


def test_a_full_gpu_gets_smaller_batches(monkeypatch):
    monkeypatch.setattr("engines.text.encoder.gpu_use", lambda: GpuUse.SMALL_BATCHES)
    assert batches_by_length([4] * 4, 64) == [[0, 1], [2, 3]]


@given(st.lists(st.integers(1, 40)), st.booleans())
def test_batches_cover_every_row_within_their_budget(lengths, allows_padding):
    batches = batches_by_length(lengths, 64, allows_padding)
    assert sorted(row for batch in batches for row in batch) == list(range(len(lengths)))
    for batch in batches:
        sizes = {lengths[row] for row in batch}
        assert max(sizes) * len(batch) <= 64
        assert allows_padding or len(sizes) == 1


def test_the_runtime_keeps_no_device_id_or_events_to_upload(tmp_path):
    (home := tmp_path / "home").mkdir()
    quiet = ("ORT_", "XDG_", "CI")
    env = {name: value for name, value in os.environ.items() if not name.startswith(quiet)}
    code = "import engines.text.onnx_backend, onnxruntime"
    subprocess.run([sys.executable, "-c", code], env=env | {"HOME": str(home), "TMPDIR": str(home)}, check=True)
    assert list(home.iterdir()) == []

"""The imports, the ranges in pyproject.toml and the lock agree, and `run` installs only where there are wheels."""

import ast
import os
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from support.live import ROOT

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
SHIPPED = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
RUNTIME = [Requirement(each) for each in PYPROJECT["project"]["dependencies"]]
DEV = [Requirement(each) for each in PYPROJECT["project"]["optional-dependencies"]["dev"]]
LOCK = [Requirement(line) for line in (ROOT / "constraints.txt").read_text().splitlines() if not line.startswith("#")]
# Rivals that only a benchmark needs.
OPTIONAL = {"chardet", "charset_normalizer", "nncf", "openvino", "sentence_transformers"}


def applies(requirement, extras=()):
    return not requirement.marker or any(requirement.marker.evaluate({"extra": each}) for each in ("", *extras))


def imports(folders):
    for path in (path for folder in folders for path in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (each.name.partition(".")[0] for each in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_the_lock_holds_only_exact_public_versions():
    for pin in LOCK:
        (version,) = pin.specifier
        assert version.operator == "==" and "+" not in version.version, pin


def test_the_lock_fits_every_range_and_all_that_those_libraries_bring():
    pins = {canonicalize_name(pin.name): next(iter(pin.specifier)).version for pin in LOCK if applies(pin)}
    waiting, seen = {*RUNTIME, *DEV}, set()
    while waiting:
        seen.add(wanted := waiting.pop())
        pin = pins.get(canonicalize_name(wanted.name))
        assert pin and pin in wanted.specifier, f"The lock has {pin} for {wanted}. See docs/contributing.md."
        brought = map(Requirement, metadata.requires(wanted.name) or ())
        waiting |= {each for each in brought if applies(each, wanted.extras)} - seen


@pytest.mark.parametrize(
    ("folders", "ranges", "exempt"),
    [(SHIPPED, RUNTIME, set()), (["tests", "benchmarks", "training"], RUNTIME + DEV, {"support", *OPTIONAL})],
    ids=["shipped", "development"],
)
def test_every_imported_library_has_a_range(folders, ranges, exempt):
    declared = {canonicalize_name(each.name) for each in ranges}
    provided = {
        module
        for module, libraries in metadata.packages_distributions().items()
        if declared & set(map(canonicalize_name, libraries))
    }
    assert set(imports(folders)) - {*sys.stdlib_module_names, *SHIPPED, *folders, *exempt, *provided} == set()


@pytest.mark.parametrize(
    ("version", "system", "machine", "release", "has_wheels"),
    [
        ((3, 11), "Linux", "x86_64", "2.34", True),
        ((3, 14), "Linux", "aarch64", "2.41", True),
        ((3, 12), "Darwin", "arm64", "14.0", True),
        ((3, 10), "Linux", "x86_64", "2.36", False),
        ((3, 15), "Linux", "x86_64", "2.36", False),
        ((3, 12), "Linux", "x86_64", "2.31", False),
        ((3, 12), "Darwin", "arm64", "13.6", False),
        ((3, 12), "Darwin", "x86_64", "15.1", False),
    ],
)
def test_run_takes_only_a_python_that_has_wheels(tmp_path, version, system, machine, release, has_wheels):
    for name in ("run", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    for name in ("bash", "cat", "cksum", "dirname"):
        (tmp_path / name).symlink_to(shutil.which(name))
    (tmp_path / "python3").write_text(f"""#!{sys.executable}
import platform, sys, sysconfig
if "venv" in sys.argv:
    sys.exit("Making the environment")
sysconfig.get_config_vars()
sys.version_info = {version}
platform.system, platform.machine = lambda: {system!r}, lambda: {machine!r}
platform.libc_ver = lambda: {("glibc", release) if system == "Linux" else ("", "")}
platform.mac_ver = lambda: ({release!r},)
exec(sys.stdin.read())
""")
    (tmp_path / "python3").chmod(0o700)
    run = subprocess.run([tmp_path / "run"], env={**os.environ, "PATH": str(tmp_path)}, capture_output=True, text=True)
    assert run.returncode == 1
    assert run.stderr.startswith("Making the environment" if has_wheels else "No Python here")

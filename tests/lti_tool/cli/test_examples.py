import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from lti_tool.cli.main import app
from support.encoders import vector_cache  # noqa: F401

ROOT = Path(__file__).parents[3]
SHOWN = [
    line
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/commands/*.md"))]
    for line in re.findall(
        r"(?m)^(?:courselens|\./run) ((?:grades|practice|concepts|comments) examples/.*)", page.read_text("utf-8")
    )
]


@pytest.mark.usefixtures("vector_cache")
@pytest.mark.parametrize("line", SHOWN)
def test_every_command_in_the_manual_runs_as_printed(line, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    words = shlex.split(line, comments=True)
    result = CliRunner().invoke(app, words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    if "-o" in words:
        assert result.stdout == ""
        assert re.search(rf"Wrote [1-9]\d* rows to {words[words.index('-o') + 1]}", result.stderr)
    else:
        assert "Add -o" in result.stdout

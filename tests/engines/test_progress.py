import re
from pathlib import Path

import engines


def test_every_step_can_be_translated():
    """A job's step is shown on the page, but too briefly for the pseudo-language's tour to meet them all."""
    files = Path(engines.__file__).parent.rglob("*.py")
    assert [step for path in files for step in re.findall(r'progress\(\s*f?"(.*?)"', path.read_text("utf-8"))] == []

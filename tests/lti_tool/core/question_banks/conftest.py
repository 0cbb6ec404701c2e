import pytest

from lti_tool.core.documents import limited
from lti_tool.core.question_banks.reader import read_bank


@pytest.fixture
def read(monkeypatch):
    """In this process, which is quicker and shows a failure's traceback."""
    monkeypatch.setattr(limited, "_is_limited", True)
    return lambda content: read_bank(content.encode() if isinstance(content, str) else content)

import pytest

from support.installation import run_jobs
from support.surveys import add_survey, keyword_engine, school  # noqa: F401


@pytest.fixture
def enter(keyword_engine, course, launch):  # noqa: F811
    """Open the tool, by default as the teacher, and let the jobs finish."""

    def enter(user=None):
        visitor = launch(user or course.teacher)
        run_jobs()
        return visitor

    return enter

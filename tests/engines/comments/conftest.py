import pytest

from support.encoders import vector_cache  # noqa: F401


@pytest.fixture(autouse=True)
def _cache_outside_the_home_folder(request):
    request.getfixturevalue("vector_cache")

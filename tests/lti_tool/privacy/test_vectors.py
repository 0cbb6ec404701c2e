from datetime import timedelta

import pytest
from sqlalchemy import select, update

from engines.text import cache
from lti_tool.core.database import db, now
from lti_tool.privacy import vectors
from lti_tool.privacy.vectors import VectorErasure
from support.installation import on_both_databases

TEXTS = {cache.key_of(text): text for text in ("first", "second", "kept")}


@pytest.fixture
def on(installation, monkeypatch, tmp_path):
    """Move to a machine. The two workers have followed the log so far, and have every text's vector."""

    def on(machine):
        monkeypatch.setenv("COURSELENS_DATA_DIR", str(tmp_path / machine))

    on("web")
    erase("long ago")
    for machine in ("running", "off"):
        on(machine)
        vectors.catch_up()
        cache.write("model", dict.fromkeys(TEXTS, b"vector"))
    on("web")
    return on


def erase(text):
    vectors.erase_vectors([text])
    db.commit()


def left_after_catching_up():
    vectors.catch_up()
    return {TEXTS[key] for key in cache.read("model", list(TEXTS))}


@on_both_databases
def test_an_erasure_reaches_a_machine_that_was_off(on):
    erase("first"), erase("second")
    on("off")
    assert left_after_catching_up() == {"kept"}
    cache.write("model", {cache.key_of("first"): b"said again by someone else"})
    assert left_after_catching_up() == {"first", "kept"}


def test_a_machine_that_was_off_for_longer_than_the_log_lasts_empties_its_cache(on):
    erase("first")
    on("running")
    vectors.catch_up()
    for place, name in enumerate(db.scalars(select(VectorErasure.name).order_by(VectorErasure.created_at)).all()):
        db.execute(update(VectorErasure).filter_by(name=name).values(created_at=now() - timedelta(days=50 - place)))
    vectors.prune()
    assert db.scalars(select(VectorErasure.key_prefixes)).all() == [b""]
    assert left_after_catching_up() == {"second", "kept"}
    on("off")
    assert left_after_catching_up() == set()

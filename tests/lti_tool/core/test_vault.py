import pytest
from sqlalchemy import text

from engines.errors import UserError
from lti_tool.core import vault
from lti_tool.core.database import db
from support.installation import add_course, forget_settings


def test_each_installation_makes_and_keeps_a_private_secret_of_its_own(installation, tmp_path, monkeypatch):
    def secret_of(folder):
        monkeypatch.setenv("COURSELENS_DATA_DIR", str(tmp_path / folder))
        forget_settings()
        return vault.secret()

    monkeypatch.delenv("COURSELENS_SECRET_KEY")
    assert secret_of("one") == secret_of("one") != secret_of("two")
    assert (tmp_path / "one" / "secret.key").stat().st_mode & 0o077 == 0


def test_a_token_is_encrypted_at_rest_and_another_key_is_named_as_the_cause(installation, monkeypatch):
    add_course().platform.api_token = "the-token"
    db.commit()
    stored = db.scalar(text("SELECT api_token FROM platforms"))
    assert "the-token" not in stored
    assert vault.decrypt(stored) == "the-token"

    monkeypatch.setenv("COURSELENS_SECRET_KEY", "another" * 8)
    forget_settings()
    with pytest.raises(UserError, match="another secret key"):
        vault.decrypt(stored)

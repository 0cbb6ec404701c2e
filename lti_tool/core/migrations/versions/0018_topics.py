"""Topics and themes with stable keys, the teacher's edits to them, and a search that ignores accents."""

import unicodedata

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"

_FOLDED = str.maketrans("łøđı’", "lodi'") | {ord("æ"): "ae"} | dict.fromkeys(range(0x300, 0x370))


def upgrade() -> None:
    op.add_column("comments_surveys", sa.Column("edits", sa.Text, nullable=False, server_default="{}"))
    # The themes were derived from the answers. A higher revision has each survey sorted again.
    op.execute("UPDATE comments_surveys SET themes = '{}', revision = revision + 1")
    op.drop_column("comments_answers", "theme")
    op.drop_column("comments_answers", "excerpt")
    for name, default in (("theme", ""), ("remarks", "[]"), ("filed_under", "")):
        op.add_column("comments_answers", sa.Column(name, sa.Text, nullable=False, server_default=default))
    for name in ("names_person", "nothing_to_add"):
        op.add_column("comments_answers", sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false()))
    _fold_accents()


def _fold_accents() -> None:
    connection, last = op.get_bind(), ""
    following = sa.text("SELECT id, searchable FROM comments_answers WHERE id > :last ORDER BY id LIMIT 5000")
    while rows := connection.execute(following, {"last": last}).all():
        changed = [{"id": key, "folded": folded} for key, text in rows if (folded := _fold(text)) != text]
        if changed:
            connection.execute(sa.text("UPDATE comments_answers SET searchable = :folded WHERE id = :id"), changed)
        last = rows[-1].id


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(unicodedata.normalize("NFKD", text).translate(_FOLDED).split()))

"""Sharing surveys, marks that outlive their answers, versions of an upload, and the log of erased vectors."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def _owner(table: str, column: str, target: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [f"{target}.id"], name=op.f(f"fk_{table}_{column}"), ondelete="CASCADE")


def upgrade() -> None:
    op.add_column("platforms", sa.Column("surveys_confirmed_at", sa.DateTime()))
    op.drop_column("comments_surveys", "waiting")
    op.add_column("comments_surveys", sa.Column("release_at", sa.DateTime()))
    op.add_column("comments_surveys", sa.Column("delete_at", sa.DateTime()))
    op.add_column("comments_surveys", sa.Column("first_version_id", sa.Integer()))
    op.add_column("comments_surveys", sa.Column("lends_labels", sa.Boolean(), nullable=False, server_default=sa.true()))
    op.add_column("comments_answers", sa.Column("own_marks", sa.JSON(none_as_null=True)))
    op.create_table(
        "comments_shares",
        sa.Column("survey_id", sa.Integer(), nullable=False),
        sa.Column("person_id", sa.Integer(), nullable=False),
        _owner("comments_shares", "survey_id", "comments_surveys"),
        _owner("comments_shares", "person_id", "people"),
        sa.PrimaryKeyConstraint("survey_id", "person_id", name=op.f("pk_comments_shares")),
    )
    op.create_index(op.f("ix_comments_shares_person_id"), "comments_shares", ["person_id"])
    op.create_table(
        "comments_absent_marks",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("survey_id", sa.Integer(), nullable=False),
        sa.Column("author_id", sa.Integer()),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("corrections", sa.JSON(none_as_null=True)),
        sa.Column("handled", sa.Boolean(), nullable=False),
        sa.Column("own_marks", sa.JSON(none_as_null=True)),
        sa.Column("delete_at", sa.DateTime(), nullable=False),
        _owner("comments_absent_marks", "survey_id", "comments_surveys"),
        _owner("comments_absent_marks", "author_id", "people"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_comments_absent_marks")),
    )
    for column in ("survey_id", "author_id", "delete_at"):
        op.create_index(op.f(f"ix_comments_absent_marks_{column}"), "comments_absent_marks", [column])
    op.create_table(
        "vector_erasures",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("key_prefixes", sa.LargeBinary(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_vector_erasures")),
    )

"""Rounds of practice in place, each student's schedule of reviews, and the day that they revise for."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    op.create_table(
        "practice_pools",
        sa.Column("course_id", sa.Integer, _owner("courses"), primary_key=True),
        *_required(topics=sa.Text(), questions=sa.Text()),
    )
    op.create_table(
        "practice_rounds",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("student_id", sa.Integer, _owner("people"), nullable=False, index=True),
        *_required(mode=sa.Text(), subject=sa.Text(), title=sa.Text(), started_at=sa.DateTime()),
        *_required(answered=sa.Integer(), length=sa.Integer(), revision=sa.Integer(), state=sa.Text()),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "practice_cards",
        sa.Column("student_id", sa.Integer, _owner("people"), primary_key=True),
        sa.Column("question_id", sa.Integer, _owner("practice_hosted"), primary_key=True, index=True),
        *_required(state=sa.Integer(), stability=sa.Double(), difficulty=sa.Double(), reviewed_at=sa.DateTime()),
        *_required(due_at=sa.DateTime(), missed=sa.Boolean(), credit=sa.Double(), topics=sa.JSON()),
    )
    op.create_table(
        "practice_goals",
        sa.Column("student_id", sa.Integer, _owner("people"), primary_key=True),
        *_required(day=sa.Date(), categories=sa.JSON()),
    )


def _owner(table: str) -> sa.ForeignKey:
    return sa.ForeignKey(f"{table}.id", ondelete="CASCADE")


def _required(**types: sa.types.TypeEngine[Any]) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name, kind in types.items()]

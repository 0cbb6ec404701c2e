"""Questions that students answer in place, with their categories, images, answers and reports."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names]


def _table(name: str, key: list[str], owners: dict[str, str], *rest: Any, **options: Any) -> None:
    """`owners` are the tables that its rows are deleted with, by the column that points there."""
    op.create_table(
        name,
        *_required(sa.Integer, *(["id"] if key == ["id"] else []), *owners),
        *rest,
        *(
            sa.ForeignKeyConstraint([column], [f"{table}.id"], name=op.f(f"fk_{name}_{column}"), ondelete="CASCADE")
            for column, table in owners.items()
        ),
        sa.PrimaryKeyConstraint(*key, name=op.f(f"pk_{name}")),
        **options,
    )


def upgrade() -> None:
    course, question = {"course_id": "courses"}, {"question_id": "practice_hosted"}
    _table(
        "practice_categories",
        ["id"],
        course,
        *_required(sa.Text, "name"),
        *_required(sa.JSON, "parents"),
        *_required(sa.Boolean, "is_quiz", "is_topic", "was_open"),
        *_optional(sa.DateTime, "opens_at", "opening_due", "deleted_at"),
    )
    _table(
        "practice_hosted",
        ["id"],
        course,
        *_required(sa.Text, "problem", "content", "fingerprint", "name", "kind", "text", "id_number"),
        *_optional(sa.Text, "earlier_content", "change", "flag", "analysis"),
        *_required(sa.JSON, "tags", "lms_keys", "former_keys", "found_in", "allowed_in"),
        *_required(sa.Boolean, "excluded", "held_back", "key_confirmed"),
        *_required(sa.Integer, "same_mistake"),
        *_optional(sa.DateTime, "answers_from"),
        sa.UniqueConstraint("course_id", "problem", name=op.f("uq_practice_hosted_course_id_problem")),
        sqlite_autoincrement=True,
    )
    _table(
        "practice_memberships",
        ["category_id", "question_id"],
        {"category_id": "practice_categories", **question},
        *_required(sa.Boolean, "exported"),
    )
    _table(
        "practice_images",
        ["course_id", "name"],
        course,
        *_required(sa.Text, "name", "media_type"),
        *_required(sa.LargeBinary, "content"),
    )
    _table(
        "practice_answers",
        ["id"],
        {"student_id": "people", **question},
        *_required(sa.Text, "response"),
        *_required(sa.Double, "fraction"),
        *_required(sa.DateTime, "answered_at"),
    )
    _table(
        "practice_reports",
        ["student_id", "question_id"],
        {"student_id": "people", **question},
        *_required(sa.Text, "complaint", "comment"),
        *_required(sa.DateTime, "reported_at"),
        *_optional(sa.DateTime, "settled_at"),
    )
    _table(
        "practice_imports",
        ["id"],
        course,
        *_required(sa.Text, "name"),
        *_optional(sa.LargeBinary, "file"),
        *_optional(sa.JSON, "origin"),
        *_required(sa.DateTime, "created_at"),
        *_optional(sa.Text, "report", "error"),
        sqlite_autoincrement=True,
    )
    for table, columns in {
        "practice_categories": ("course_id", "opening_due"),
        "practice_memberships": ("question_id",),
        "practice_answers": ("student_id", "question_id", "answered_at"),
        "practice_reports": ("question_id",),
        "practice_imports": ("course_id",),
    }.items():
        for column in columns:
            op.create_index(op.f(f"ix_{table}_{column}"), table, [column])
    op.add_column("practice_courses", sa.Column("analysed_answer", sa.Integer, nullable=False, server_default="0"))
    op.add_column("practice_courses", sa.Column("quiz_keys", sa.JSON))
    op.add_column("practice_courses", sa.Column("pools_known", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("practice_plans", sa.Column("practised_at", sa.DateTime))

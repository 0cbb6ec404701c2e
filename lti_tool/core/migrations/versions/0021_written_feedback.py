"""Written peer reviews with their labels, authors' ratings and reports, and the weights of the grade for reviewing."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    _create(
        "grades_feedback",
        ["activity_id"],
        {
            sa.Boolean: "collecting counts_labels",
            sa.DateTime: "read_at? changed_at?",
            sa.Double: "usual_rating? counted_usual_rating?",
            sa.Integer: "reviews_each corrections_revision",
            sa.JSON: "criteria criticisms?",
            sa.Text: "scores_digest weights",
        },
    )
    _create(
        "grades_feedback_authors",
        ["activity_id", "student_id"],
        {sa.Boolean: "withheld", sa.Text: "submission url"},
        _person("student_id"),
        indexed="student_id submission",
    )
    _create(
        "grades_feedback_reviews",
        ["id"],
        {
            sa.Boolean: "finished withdrawn has_files has_text is_pasted flagged",
            sa.Double: "percent?",
            sa.Integer: "described_revision?",
            sa.Text: "id submission revision text_digest labels comments",
            sa.JSON: "predicted corrections? dismissed critical_spans",
        },
        _person("reviewer_id"),
        sa.UniqueConstraint("activity_id", "submission", "reviewer_id"),
        indexed="activity_id reviewer_id",
    )
    _create(
        "grades_feedback_responses",
        ["id"],
        {sa.Integer: "id", sa.Boolean: "helpful? report_open", sa.Text: "report?"},
        _person("author_id"),
        sa.Column("review_id", sa.Text, sa.ForeignKey("grades_feedback_reviews.id", ondelete="SET NULL")),
        sa.UniqueConstraint("review_id", "author_id"),
        indexed="activity_id author_id report_open",
    )
    _create(
        "grades_feedback_ratings",
        ["activity_id", "reviewer_id"],
        {sa.Double: "latest? counted?"},
        _person("reviewer_id"),
        indexed="reviewer_id",
    )


def _person(name: str) -> sa.Column[int]:
    return sa.Column(name, sa.Integer, sa.ForeignKey("people.id", ondelete="CASCADE"), nullable=False)


def _create(table: str, key: list[str], columns: dict[Any, str], *rest: Any, indexed: str = "") -> None:
    """`columns` are names by type. One that ends in a question mark may be null."""
    op.create_table(
        table,
        sa.Column("activity_id", sa.Integer, sa.ForeignKey("grades_activities.id", ondelete="CASCADE"), nullable=False),
        *(
            sa.Column(name.rstrip("?"), kind, nullable=name.endswith("?"))
            for kind, names in columns.items()
            for name in names.split()
        ),
        *rest,
        sa.PrimaryKeyConstraint(*key),
    )
    for column in indexed.split():
        op.create_index(op.f(f"ix_{table}_{column}"), table, [column])

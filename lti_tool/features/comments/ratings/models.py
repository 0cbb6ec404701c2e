"""What is stored of a survey's ratings."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.core.database import Base, Record
from lti_tool.features.comments.ratings.tallies import Ratings


class StoredRatings(Base):
    """Nothing joins these counts to a person or to a written answer."""

    __tablename__ = "comments_ratings"

    survey_id: Mapped[int] = mapped_column(ForeignKey("comments_surveys.id", ondelete="CASCADE"), primary_key=True)
    counts: Mapped[Ratings] = mapped_column(Record(Ratings))
    invited: Mapped[int | None]
    """How many students the course had, if all of them could answer once."""

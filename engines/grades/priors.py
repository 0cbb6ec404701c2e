"""The priors of the two-stage model. Scores are fractions, from 0 to 1, and SD is a standard deviation."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Priors:
    """A record rather than bare constants, so that the benchmark can choose them with one data set left out."""

    bias_prior_reviews: float = 4.0
    """A reviewer's bias is estimated as if they had also written this many reviews with none."""
    noise_inflation: float = 1.5
    """Honest reviewers stray further than a normal distribution says, so their SD is multiplied by this factor."""
    shared_error: float = 0.08
    """The error that all of a submission's reviewers make together, which more reviews do not remove."""
    review_error_share: float = 0.6
    """How much of the reviews' own noise pulls a grade towards the class. Not all: peers also compress the scale."""
    offset: float = 0.06
    """The prior SD of a teacher's offset from the peers."""
    severity: float = 0.4
    """The prior SD of how much more, or less, a teacher takes off for each point that the peers take off."""
    assignment_offset: float = 0.045
    assignment_severity: float = 0.15
    assignment_mean_slope: float = 0.4
    """The prior SD of how far a teacher follows the peers when they rate a whole assignment higher than another."""
    noise_growth: float = 0.9
    """A teacher's grade varies more for weaker work: its variance grows with the points lost, to this power."""
    downward_stretch: float = 0.5
    """The share of the stretch that work below the mean gets. Lowering a grade takes more evidence than raising one."""

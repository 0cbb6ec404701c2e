"""The practice engine beside its rivals."""

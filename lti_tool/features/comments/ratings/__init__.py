"""A survey's rating and choice questions, kept only as counts."""

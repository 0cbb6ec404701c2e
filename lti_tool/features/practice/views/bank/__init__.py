"""The teacher's pages on the question bank."""

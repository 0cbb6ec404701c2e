"""A teacher's questions: what a student may see of one, and how a response is marked. Light enough for a page."""

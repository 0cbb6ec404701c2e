"""Peer grades, adjusted for who reviewed and put on the teacher's scale."""

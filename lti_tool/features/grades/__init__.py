"""Peer grades: their tables, jobs, pages and files."""

"""Jinja pages and their static files. A package, so that they ship inside the wheel."""

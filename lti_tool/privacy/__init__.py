"""Exporting, erasing and expiring stored data. It follows foreign keys, so a new table is covered by declaring them."""

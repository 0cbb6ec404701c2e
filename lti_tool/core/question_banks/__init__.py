"""Reads question banks as Moodle and Canvas export them. `reader.read_bank` is the way in."""

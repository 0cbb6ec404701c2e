"""The optional Moodle plugin: its PHP, the archive that is made of it, and our side of its set-up."""

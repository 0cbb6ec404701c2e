"""The sample school served as Moodle serves it, quirks included."""

"""The adapter for Moodle, which speaks its REST web services."""

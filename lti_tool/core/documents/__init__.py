"""Course files as plain text."""

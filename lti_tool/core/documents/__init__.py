"""Course files as prose, with its headings and emphasis marked."""

"""The comments feature's pages, all of them for staff."""

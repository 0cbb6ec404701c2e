"""The grades feature's pages."""

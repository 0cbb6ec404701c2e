"""The practice feature's pages."""

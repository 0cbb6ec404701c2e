"""The concept map's pages."""

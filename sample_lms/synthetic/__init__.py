"""Invents courses for the sample school. The same arguments always give the same course."""

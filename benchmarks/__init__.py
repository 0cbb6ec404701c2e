"""Accuracy and speed, measured beside the alternatives."""

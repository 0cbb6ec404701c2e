"""Accuracy and speed of comment triage and of the encoder."""

"""Trains the comment adapter and its output layer."""

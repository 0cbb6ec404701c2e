"""Accuracy, speed and memory of the concept map."""

"""Accuracy, fairness and speed of the grades engine."""

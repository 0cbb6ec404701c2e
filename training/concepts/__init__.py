"""Builds the concept map's prior: python -m training.concepts DATA."""

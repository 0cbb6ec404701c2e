"""Fits the weights that tie problems to concepts."""

"""Peer assessment that was done on a form, and uploaded as a sheet."""

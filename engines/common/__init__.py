"""The statistics that more than one engine uses."""

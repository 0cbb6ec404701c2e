"""Builds the Flask and Celery applications: the launch, the home page and the processes."""

"""The concept map: its models, jobs, files, wording and views."""

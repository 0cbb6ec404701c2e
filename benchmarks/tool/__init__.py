"""The whole tool: its pages, jobs and commands, and its behaviour under load."""

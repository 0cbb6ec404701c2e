"""The LTI tool: pages, jobs, LMS connections and commands."""

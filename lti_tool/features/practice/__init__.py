"""Practice suggestions: their files, wording, models, jobs and pages."""

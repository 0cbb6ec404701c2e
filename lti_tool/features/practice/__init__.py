"""Practice suggestions: their files, words, tables, jobs and pages."""

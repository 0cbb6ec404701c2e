"""Comment triage in the tool: its files, words, tables, tasks and pages."""

"""The concept map: its files, wording, tables, tasks and views."""

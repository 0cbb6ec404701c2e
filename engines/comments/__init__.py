"""Comment triage: labels, themes and a reading order for survey answers."""

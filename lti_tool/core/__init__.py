"""What everything else stands on: settings, the database, courses, rights, HTTP, spreadsheets and documents."""

"""Plain typed computation. Nothing here knows of the web, the database or an LMS."""

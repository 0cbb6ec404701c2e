"""Background work. The database is the truth about every job; a Celery message only says which one to look at."""

"""What reviewers write: reading it, screening it, and what authors and teachers make of it."""

"""Practice in place: a student's rounds of hosted questions."""

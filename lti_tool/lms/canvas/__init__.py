"""Canvas, through its REST API, in the name of a teacher who has consented."""

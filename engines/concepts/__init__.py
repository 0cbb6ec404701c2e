"""Finding a course's concepts in its material, and which of them must be learned before which."""

"""Which problem each student should try next, and what the class has and has not mastered."""

"""Forum posts that need staff, and have no reply from them."""

"""One interface to every LMS (`interface`), and an adapter for each. Features reach them through `connect`."""

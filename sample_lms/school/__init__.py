"""The sample school: plain records in memory, with nothing of any one LMS in them."""

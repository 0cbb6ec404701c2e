"""The Flask application, and what every feature's pages share."""

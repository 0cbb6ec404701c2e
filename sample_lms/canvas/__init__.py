"""The sample school served as Canvas serves it. It follows Canvas's source, quirks included."""

"""A Canvas face on the sample school. It follows Canvas's source, quirks included."""

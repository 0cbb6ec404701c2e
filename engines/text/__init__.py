"""The one encoder and the one word tokeniser, shared by every feature that reads text."""

"""The `courselens` command."""

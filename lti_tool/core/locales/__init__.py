"""The gettext catalogues. `python -m lti_tool.core.locales` brings them up to date with the source."""

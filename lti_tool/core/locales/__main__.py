from lti_tool.core.locales.catalogues import CODES, updated, write

for code in CODES:
    write(code, updated(code))

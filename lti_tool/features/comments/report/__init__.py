"""The end-of-term report: one structure, made from the counts, and drawn as a page, a DOCX or an XLSX."""

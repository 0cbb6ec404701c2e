"""A report as a file."""

from importlib.resources import files

from engines.messages import _
from lti_tool.core.wording import formatted
from lti_tool.features.comments.report import wording
from lti_tool.features.comments.report.records import Report

FORMATS = ("html", "docx", "xlsx")


def report_bytes(report: Report, format: str) -> bytes:
    if format == "docx":
        from lti_tool.features.comments.report.as_docx import docx_bytes

        return docx_bytes(report)
    if format == "xlsx":
        from lti_tool.features.comments.report.as_xlsx import xlsx_bytes

        return xlsx_bytes(report)
    return _page(report).encode(errors="replace")


def _page(report: Report) -> str:
    """One file, which loads nothing."""
    from jinja2 import Environment, PackageLoader

    pages = Environment(loader=PackageLoader("templates", ""), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    pages.globals["_"], pages.filters["formatted"] = _, formatted
    styles = "".join((files("templates") / "static" / name).read_text("utf-8") for name in ("base.css", "report.css"))
    return pages.get_template("comments/report/file.html").render(report=report, styles=styles, percent=wording.percent)

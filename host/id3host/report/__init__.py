"""One self-contained HTML page on how well a file can be learned."""

from id3host.report.page import is_report, to_html
from id3host.report.study import Study, measure, measure_curves

__all__ = ["Study", "is_report", "measure", "measure_curves", "to_html"]

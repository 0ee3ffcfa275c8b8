"""Results as HTML: a page to send to a colleague, and a few lines for a notebook."""

from mixprop_bridge.views.report.page import notebook_html, write_report

__all__ = ["notebook_html", "write_report"]

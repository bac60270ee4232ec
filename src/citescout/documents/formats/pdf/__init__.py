"""PDF: PDFium gives the words and their places, and LiteParse the tables and columns."""

from collections.abc import Callable
from contextvars import ContextVar

on_progress: ContextVar[Callable[[], None]] = ContextVar("on_progress", default=lambda: None)
"""Called before OCR reads a page, and after each `limits.TIMED_PAGES` ordinary ones."""

"""What a schedule did to a program: as text, as JSON and as a page."""

from .explaining import explain
from .report import Report

__all__ = ["Report", "explain"]

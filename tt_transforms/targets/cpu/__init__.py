"""Scheduled programs as CPU code."""

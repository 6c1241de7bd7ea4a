"""Schedules written by hand, beside `auto`: `python -m benchmarks.hand`."""

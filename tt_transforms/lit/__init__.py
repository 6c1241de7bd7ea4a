"""Lit tests for schedules: writing them, refreshing them, and setting up a suite."""

import lazy_loader

# A lit.cfg.py needs only `configure`, and should not wait for the compiler to load.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

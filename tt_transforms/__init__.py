"""Schedule MLIR linalg programs from Python, for fast CPU code and Tenstorrent Tensix kernels."""

import time

import lazy_loader

# The public names are listed in __init__.pyi. Loading them on first use keeps `tt-schedule --help` quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
_imported_at = time.time()

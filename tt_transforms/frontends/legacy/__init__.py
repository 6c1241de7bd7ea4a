"""Small importers for networks in dialects that IREE does not take: tpu-mlir's top, and TOSA of 2023."""

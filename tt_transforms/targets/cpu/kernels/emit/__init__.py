"""Writing kernels as MLIR: loops, vectors and memory accesses that IREE only has to lower."""

"""Groups as vector kernels that the script carries, with exactly the loops that their steps made.

`lowering` works out each loop's boxes, `checking` holds them to their buffers, and `emit` writes them as
MLIR.
"""

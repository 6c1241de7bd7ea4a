"""The MLIR contexts in which this process builds and reads IR."""

from iree.compiler import ir


def new_context() -> ir.Context:
    """One that starts no threads: all contexts share one pool, which a forked child waits for in vain."""
    context = ir.Context()
    context.enable_multithreading(False)
    return context

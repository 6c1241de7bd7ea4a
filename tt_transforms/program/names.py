"""Families of ops that several packages treat alike."""

FUNCTIONS = ("func.func", "util.func")
LOOPS = ("scf.for", "scf.forall")
SLICE = "tensor.extract_slice"
INSERTS = ("tensor.insert_slice", "tensor.parallel_insert_slice")
RESHAPES = ("tensor.expand_shape", "tensor.collapse_shape")
"""The reshapes that say which dimensions they split or merge."""
ALL_RESHAPES = (*RESHAPES, "tensor.reshape")

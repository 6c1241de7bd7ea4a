"""A whole program as files that need only ttnn and TT-Lang."""

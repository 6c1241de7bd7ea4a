"""PyTorch's graphs to linalg. Importing this package imports PyTorch, so `from_torch` does that late.

A graph is run once on fake tensors. Each op that has a lowering writes its linalg, and any other is replaced
by its decomposition, which is PyTorch's own unless `decompositions` has a plainer one.
"""

"""From a graph of blocks to a TT-Lang kernel: its statements, buffers, budgets and source."""

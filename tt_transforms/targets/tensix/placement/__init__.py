"""Where things go on the chip: blocks on cores, and tensors in DRAM and L1."""

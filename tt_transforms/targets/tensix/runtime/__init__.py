"""Running kernels on a card or on the functional simulator."""

"""Tenstorrent's Tensix cores: scheduled loops become TT-Lang kernels, which an IREE module calls."""

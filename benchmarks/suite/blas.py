"""The matmul programs in NumPy, which calls OpenBLAS. Nothing is allocated that can be done in place."""

import numpy as np


def matmul_ta(x: np.ndarray, y: np.ndarray, *, out: np.ndarray) -> None:
    np.matmul(x.T, y, out=out)


def matmul_tb(x: np.ndarray, y: np.ndarray, *, out: np.ndarray) -> None:
    np.matmul(x, y.T, out=out)


def dense(x: np.ndarray, weight: np.ndarray, bias: np.ndarray, *, out: np.ndarray) -> None:
    # One tall product is faster than NumPy's loop over leading axes.
    np.matmul(x.reshape(-1, x.shape[-1]), weight, out=out.reshape(-1, out.shape[-1]))
    out += bias


def dense_relu(*operands: np.ndarray, out: np.ndarray) -> None:
    dense(*operands, out=out)
    np.maximum(out, 0, out=out)


def dense_gelu(*operands: np.ndarray, out: np.ndarray) -> None:
    dense(*operands, out=out)
    scale = (2 / np.pi) ** 0.5
    gate = out * out
    gate *= 0.044715 * scale
    gate += scale
    gate *= out
    np.tanh(gate, out=gate)
    gate += 1
    out *= 0.5
    out *= gate

"""The ops of IREE's linalg_ext dialect that frontends produce."""

from collections.abc import Sequence
from functools import cmp_to_key
from typing import Any

import numpy as np

from ...program import Index
from . import windows
from .machine import Frame, Node, Rule
from .scalars import widened
from .structured import softmax

_SCORES = 2**22


def _attention(frame: Frame, node: Node, *operands: Any) -> Any:
    maps = [Index.results(each.value) for each in node.ir.attributes["indexing_maps"]]
    loops = range(node.ir.attributes["indexing_maps"][0].value.n_dims)
    sizes = {index.dim: n for array, each in zip(operands, maps) for index, n in zip(each, array.shape)}
    in_query, in_key, *_, in_result = ({index.dim for index in each} for each in maps)
    depth = [loop for loop in loops if loop in in_query and loop not in in_result]
    keys = [loop for loop in loops if loop in in_key and loop not in in_query | in_result]
    rows = [loop for loop in loops if loop in in_query & in_result]
    result = np.empty(operands[-1].shape, node.dtype)
    for box in windows.boxes([sizes[loop] for loop in loops], rows, [rows + keys], _SCORES):
        query, key, value, scale, *mask = (
            widened(windows.read(array, each, box)) for array, each in zip(operands[:-1], maps)
        )
        (scores,) = frame.run(node.body, [_summed(query * scale, key, depth)])
        for each in mask:
            scores = np.where(each, scores, -np.inf) if each.dtype.kind in "bi" else scores + each
        # As in PyTorch, a row that is masked throughout gives zeros.
        weights = np.where(
            (scores == -np.inf).all(tuple(keys), keepdims=True), 0, softmax(scores, tuple(keys))
        )
        windows.write(result, maps[-1], box, _summed(weights, value, keys))
    return result


def _summed(a: np.ndarray, b: np.ndarray, axes: Sequence[int]) -> np.ndarray:
    every = list(range(a.ndim))
    kept = [axis for axis in every if axis not in axes]
    return np.expand_dims(np.einsum(a, every, b, every, kept, optimize=True), tuple(axes))


def _starts(node: Node, indices: np.ndarray, batch_rank: int, rank: int) -> np.ndarray:
    """For each element of the batch, where its slice starts along every axis."""
    axes = node.settings["dimension_map"]
    starts = np.zeros((*indices.shape[:batch_rank], rank), np.int64)
    starts[..., axes] = indices.reshape(*indices.shape[:batch_rank], len(axes))
    return starts


def _slices(node: Node, pieces: np.ndarray, indices: np.ndarray, whole: np.ndarray) -> Any:
    """Pair each element of the batch with its slice of `whole`, for a scatter or a gather."""
    depth = len(node.settings["dimension_map"])
    batch_rank = indices.ndim - 1 if depth > 1 else pieces.ndim - whole.ndim + 1
    shape = (1,) * (whole.ndim - pieces.ndim + batch_rank) + pieces.shape[batch_rank:]
    starts = _starts(node, indices, batch_rank, whole.ndim)
    if (starts < 0).any() or (starts + shape > whole.shape).any():
        raise node.fault(f"has an index outside its tensor of shape {whole.shape}")
    node.afford(starts.size // whole.ndim)
    for element in np.ndindex(*starts.shape[:-1]):
        part = whole[tuple(slice(start, start + size) for start, size in zip(starts[element], shape))]
        yield element, part, pieces[(*element, ...)].reshape(shape)


def _scatter(frame: Frame, node: Node, updates: Any, indices: Any, *rest: Any) -> Any:
    *mask, original = rest
    result = np.array(original)
    for element, part, update in _slices(node, updates, indices, result):
        if not mask or mask[0][element]:
            part[...] = frame.run(node.body, [update, part])[0]
    return result


def _gather(frame: Frame, node: Node, source: Any, indices: Any, *rest: Any) -> Any:
    *mask, output = rest
    result = np.array(output, order="C")
    for element, part, piece in _slices(node, result, indices, source):
        if not mask or mask[0][element]:
            piece[...] = part
    return result


def _scan(frame: Frame, node: Node, source: Any, output: Any, initial: Any) -> list[Any]:
    steps = np.moveaxis(source, node.settings["dimension"], 0)
    inclusive, (*others, last) = node.settings["inclusive"], node.body.nodes or [node]
    combine = {"arith.addf": np.add, "arith.mulf": np.multiply}.get(last.name)
    if combine and inclusive and not others and set(last.operands) == set(node.body.arguments):
        exact = combine.accumulate(steps.astype(np.float64)).astype(node.dtype)
        return [np.moveaxis(exact, 0, node.settings["dimension"]), exact[-1]]
    node.afford(len(steps))
    totals = [steps[0] if inclusive else initial]
    for step in steps[1:] if inclusive else steps[:-1]:
        totals += frame.run(node.body, [totals[-1], step])
    return [np.moveaxis(np.array(totals), 0, node.settings["dimension"]), totals[-1]]


def _sort(frame: Frame, node: Node, *operands: Any) -> list[Any]:
    axis = node.settings["dimension"]
    results = [np.array(operand) for operand in operands[: len(node.results)]]
    node.afford(results[0].size * np.log2(max(2, results[0].shape[axis])))
    lanes = [np.moveaxis(result, axis, -1) for result in results]
    for place in np.ndindex(*lanes[0].shape[:-1]):
        rows = [lane[place] for lane in lanes]

        def before(i: int, j: int, rows: Sequence[Any] = rows) -> int:
            return -int(frame.run(node.body, [row[n] for row in rows for n in (i, j)])[0])

        order = sorted(range(len(rows[0])), key=cmp_to_key(before))
        for row in rows:
            row[...] = row[order]
    return results


RULES: dict[str, Rule] = {
    "iree_linalg_ext.attention": _attention,
    "iree_linalg_ext.scatter": _scatter,
    "iree_linalg_ext.gather": _gather,
    "iree_linalg_ext.scan": _scan,
    "iree_linalg_ext.sort": _sort,
}

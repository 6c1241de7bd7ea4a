"""Running PyTorch's ops on fake tensors, and writing the linalg for each.

Linalg's tensors never change, and PyTorch's do. So a write to a view is carried back to the tensor that owns
the memory, and other views of that are taken afresh when next they are read.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch._subclasses.fake_tensor import FakeTensor, unset_fake_temporarily
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only

from ...errors import PayloadError
from .arrays import Array, Spec, empty
from .constants import Constants
from .decompositions import COMPLEX, OURS, Pairs, decompose, out_of_place, undo_view
from .lowerings import LOWERINGS
from .lowerings.table import overloads
from .scope import current, is_open, plain

aten = torch.ops.aten

# Masks, position tables and batch norm's factors are computed at import, up to this many elements.
_MOST_FOLDED = 2**20
# A narrow weight stays narrow.
_MOST_WIDENED = 2**12
_WRITES = overloads("aten.copy_ prims.copy_to")
_STRIDED = overloads("aten.as_strided prims.as_strided")
_ASSERTS = overloads("aten._assert_async aten._assert_async.msg")
_UNSET = overloads(
    "aten.empty.memory_format aten.empty_strided aten.empty_permuted aten.empty_like aten.new_empty"
)
_MAKE_COMPLEX = overloads("aten.view_as_complex aten.complex aten.polar aten._fft_r2c")
_FROM_DATA = {torch.Tag.dynamic_output_shape, torch.Tag.data_dependent_output}


@dataclass(eq=False)
class Cell:
    """What a fake tensor holds."""

    fake: Any
    content: Any
    """An `Array`, or a real tensor if it is known at import."""
    view: tuple[Any, tuple[Any, ...]] | None = None
    """The op that takes this view, and its arguments, of which the first is the tensor that is viewed."""
    viewed: "Cell | None" = None
    version: int = 0
    """How often the owner of the memory had been written to when `content` was right."""

    @property
    def owner(self) -> "Cell":
        return self.viewed.owner if self.viewed else self


class Tracer(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self, constants: Constants) -> None:
        super().__init__()
        self._constants = constants
        self._cells: dict[int, Cell] = {}

    def bind(self, fake: Any, content: Any) -> Any:
        self._cells[id(fake)] = Cell(fake, content)
        return fake

    def cell(self, tensor: Any) -> Cell:
        if id(tensor) not in self._cells and not isinstance(tensor, FakeTensor):
            return Cell(tensor, tensor)
        return self._cells[id(tensor)]

    def content(self, tensor: Any) -> Any:
        cell = self.cell(tensor)
        if cell.view and cell.viewed and cell.version != cell.owner.version:
            op, (_, *rest) = cell.view
            cell.content, cell.version = (
                self._viewed(op, (cell.viewed.fake, *rest), cell.fake),
                cell.owner.version,
            )
        return cell.content

    def array(self, tensor: Any) -> Array:
        if isinstance(content := self.content(tensor), Array):
            return content
        if isinstance(content, Pairs):
            raise PayloadError("a result cannot be complex: return torch.view_as_real of it")
        with real_tensors():
            return self._constants.array(content)

    def like(self, example: Any, content: Any) -> Any:
        """A new tensor with the layout of `example`."""
        with untraced():
            return self.bind(
                torch.empty_strided(example.shape, example.stride(), dtype=example.dtype), content
            )

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if op.namespace == "prim" or op.name().startswith(
            ("aten::sym_", "aten::is_", "aten::_assert_tensor")
        ):
            return op(*args, **kwargs)
        if torch.Tag.inplace_view in op.tags:
            return self._change_layout(op, args, kwargs)
        is_complex = op in _MAKE_COMPLEX or any(map(_is_complex, tree_leaves((args, kwargs))))
        steps = (
            (self._fold, self._complex) if is_complex else (self._effect, self._fold, self._ours, self._lower)
        )
        for step in (*steps, self._decompose):
            if (result := step(op, args, kwargs)) is not NotImplemented:
                return result
        name, user = str(op).removesuffix(".default"), current().op
        name += " of complex numbers" * is_complex
        needs = "" if op.overloadpacket.__name__ == user else f", which {user} needs,"
        if torch.Tag.nondeterministic_seeded in op.tags:
            raise PayloadError(f"{user} draws random numbers: pass them in as an argument, or call .eval()")
        raise PayloadError(f"{name}{needs} is not supported, and PyTorch has no decomposition of it")

    def _effect(self, op: Any, args: Any, kwargs: Any) -> Any:
        if op in _WRITES:
            with self:
                self._write(args[0], aten.copy(args[0], args[1]))
            return args[0]
        if op is aten._assert_scalar.default:
            condition = plain(args[0])
            # Where a slice with bounds from the data starts in memory is a symbol that has no value here.
            if not is_open(condition) or current().knows(condition):
                current().require(condition)
            return torch._check(args[0])
        if op in _ASSERTS:
            with self:
                failure = self.array(args[0] == 0)
            return current().check(failure, args[1] if len(args) > 1 else "an assertion failed")
        if not op._schema.is_mutable or op._can_decompose() or not (call := out_of_place(op, args, kwargs)):
            return NotImplemented
        with self:
            written = [target.copy_(value) for target, value in call()]
        return written[0] if len(written) == 1 else tuple(written)

    def _write(self, target: Any, value: Any) -> None:
        cell = self.cell(target)
        if cell.view and cell.viewed:
            op, (_, *rest) = cell.view
            self._write(cell.viewed.fake, undo_view(op, cell.viewed.fake, rest, value))
        else:
            cell.content, cell.version = self.content(value), cell.version + 1

    def _change_layout(self, op: Any, args: Any, kwargs: Any) -> Any:
        """`x.unsqueeze_(0)` and its kin: `x` becomes a view of what it was."""
        x, *rest = args
        before = self.cell(x)
        before.fake = aten.alias(x)
        self._cells[id(before.fake)] = before
        with self:
            after = self.cell(
                aten.alias(getattr(aten, op.overloadpacket.__name__[:-1])(before.fake, *rest, **kwargs))
            )
        self._cells[id(x)] = after
        return op(*args, **kwargs)

    def _fold(self, op: Any, args: Any, kwargs: Any) -> Any:
        """Let PyTorch compute what depends on constants alone."""
        leaves = tree_leaves((args, kwargs))
        tensors = [leaf for leaf in leaves if isinstance(leaf, torch.Tensor)]
        if any(isinstance(self.content(x), Array | Pairs) for x in tensors) or any(
            is_open(plain(x)) for x in leaves
        ):
            return NotImplemented
        aliases = any(each.alias_info for each in op._schema.arguments) or op._can_decompose()
        if aliases or op in _UNSET or op.namespace != "aten" or torch.Tag.nondeterministic_seeded in op.tags:
            return NotImplemented
        if _FROM_DATA.isdisjoint(op.tags):
            results = [x for x in tree_leaves(op(*args, **kwargs)) if isinstance(x, torch.Tensor)]
            if any(x.numel() > _MOST_FOLDED or _widens(tensors, x) for x in results):
                return NotImplemented
        real_args, real_kwargs = tree_map(self._known, (args, kwargs))
        with real_tensors():
            result = op(*real_args, **real_kwargs)
        return tree_map_only(torch.Tensor, lambda x: self.like(x, x), result)

    def _known(self, leaf: Any) -> Any:
        return self.content(leaf) if isinstance(leaf, torch.Tensor) else plain(leaf)

    def _ours(self, op: Any, args: Any, kwargs: Any) -> Any:
        if op not in OURS:
            return NotImplemented
        with self:
            return OURS[op](*_in_order(op, args, kwargs))

    def _complex(self, op: Any, args: Any, kwargs: Any) -> Any:
        if op not in COMPLEX:
            return NotImplemented
        result = op(*args, **kwargs)
        given = tree_map(lambda x: self._pairs(x) if _is_complex(x) else x, _in_order(op, args, kwargs))
        with self:
            made = COMPLEX[op](result, *given)
        return self.like(result, Pairs(made)) if result.is_complex() else made

    def _pairs(self, x: Any) -> Any:
        if not isinstance(x, torch.Tensor):
            return x
        if isinstance(content := self.content(x), Pairs):
            return content
        with real_tensors():
            known = torch.view_as_real(content.resolve_conj())
        return Pairs(self.like(known, known))

    def _decompose(self, op: Any, args: Any, kwargs: Any) -> Any:
        with self:
            return decompose(op, args, kwargs)

    def _lower(self, op: Any, args: Any, kwargs: Any) -> Any:
        if op not in LOWERINGS:
            return NotImplemented
        if op in _STRIDED:
            args, kwargs = self._from_memory(*_in_order(op, args, kwargs)), {}
        result, given = op(*args, **kwargs), _in_order(op, args, kwargs)
        if op.is_view:
            if result is given[0]:
                return result
            viewed = self.cell(given[0])
            content = self._viewed(op, given, result)
            self._cells[id(result)] = Cell(result, content, (op, given), viewed, viewed.owner.version)
        elif isinstance(result, torch.Tensor):
            self.bind(result, self._lowered(op, given, result))
        elif isinstance(result, tuple):
            for fake, array in zip(result, self._lowered(op, given, result)):
                self.bind(fake, array)
        elif is_open(plain(result)):
            LOWERINGS[op](plain(result), self.array(given[0]))
        return result

    def _viewed(self, op: Any, given: Sequence[Any], result: Any) -> Any:
        """A view of a constant is one too, and takes no memory."""
        is_static = not any(is_open(plain(leaf)) for leaf in tree_leaves(given[1:]))
        if isinstance(known := self.content(given[0]), Array) or not is_static or op in _STRIDED:
            return self._lowered(op, given, result)
        if op.namespace != "aten" or op is aten._reshape_alias.default:
            return self._lowered(op, given, result)
        rest = tree_map(plain, list(given[1:]))
        with real_tensors():
            return (aten.reshape if op is aten.view.default else op)(
                known, *rest[: 1 if op is aten.expand.default else None]
            )

    def _lowered(self, op: Any, given: Sequence[Any], result: Any) -> Any:
        out = tuple(map(Spec.of, result)) if isinstance(result, tuple) else Spec.of(result)
        if isinstance(out, Spec) and 0 in out.shape:
            return empty(out.shape, out.dtype)
        return LOWERINGS[op](out, *tree_map(self._operand, list(given)))

    def _operand(self, leaf: Any) -> Any:
        return self.array(leaf) if isinstance(leaf, torch.Tensor) else plain(leaf)

    def _from_memory(self, x: Any, shape: Any, strides: Any, offset: Any) -> tuple[Any, ...]:
        """The arguments of `as_strided`, with the whole memory of `x` as a flat tensor."""
        owner = self.cell(x).owner.fake
        order = torch._prims_common.compute_elementwise_output_logical_to_physical_perm(owner)[0]
        with self:
            memory = owner.permute(order).view(-1)
        return memory, shape, strides, x.storage_offset() if offset is None else offset


def _in_order(op: Any, args: Any, kwargs: Any) -> tuple[Any, ...]:
    """Every argument of the op's schema, with defaults for those left out."""
    rest = op._schema.arguments[len(args) :]
    return (*args, *(kwargs.get(each.name, each.default_value) for each in rest))


def _is_complex(leaf: Any) -> bool:
    dtype = leaf.dtype if isinstance(leaf, torch.Tensor) else leaf
    return isinstance(leaf, complex) or (isinstance(dtype, torch.dtype) and dtype.is_complex)


def _widens(operands: Sequence[Any], result: Any) -> bool:
    narrow = (x for x in operands if x.numel() > _MOST_WIDENED and x.itemsize < result.itemsize)
    return (
        result.is_floating_point()
        and result.numel() > _MOST_WIDENED
        and any(x.dtype != torch.bool for x in narrow)
    )


@contextmanager
def untraced() -> Iterator[None]:
    """Ops run on fake tensors, and leave no linalg."""
    if isinstance(torch.utils._python_dispatch._get_current_dispatch_mode(), Tracer):
        with torch.utils._python_dispatch._pop_mode_temporarily():
            yield
    else:
        yield


@contextmanager
def real_tensors() -> Iterator[None]:
    with untraced(), unset_fake_temporarily():
        yield

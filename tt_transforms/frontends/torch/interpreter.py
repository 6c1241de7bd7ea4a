"""Running a graph's nodes under the tracer, each at the user's line."""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from iree.compiler import ir
from iree.compiler.dialects import scf
from torch.fx.experimental.symbolic_shapes import free_unbacked_symbols
from torch.utils._pytree import tree_leaves

from ...errors import Error, Location, PayloadError
from ...program.tags import read_line
from ..blame import first_paragraph
from ..locations import named, paths_to
from .arrays import BOOL, Array, Spec
from .lowerings.reductions import reduce
from .lowerings.shapes import element
from .scope import current, is_open, plain
from .tracer import Tracer

# A saved program may come from another machine, so this is not where PyTorch is installed here.
_PYTORCHS_OWN = re.compile(r"^<eval|-packages[/\\]torch[/\\]")
_WRAPPERS = ("wrap_with_set_grad_enabled", "wrap_with_autocast")


class Interpreter(torch.fx.Interpreter):  # type: ignore[misc]
    def __init__(self, module: Any, tracer: Tracer) -> None:
        super().__init__(module, garbage_collect_values=False)
        self.extra_traceback = False
        self._tracer = tracer

    def get_attr(self, target: str, args: Any, kwargs: Any) -> Any:
        found = self.fetch_attr(target)
        return Interpreter(found, self._tracer).run if isinstance(found, torch.fx.GraphModule) else found

    def run_node(self, node: Any) -> Any:
        if not node.op.startswith("call_"):
            return super().run_node(node)
        with _at(node):
            return self._laid_out(super().run_node(node), node)

    def call_function(self, target: Any, args: Any, kwargs: Any) -> Any:
        if not isinstance(target, torch._ops.HigherOrderOperator) or target.name() in _WRAPPERS:
            return target(*args, **kwargs)
        rules: dict[str, Callable[..., Any]] = {"cond": self._cond, "while_loop": self._while}
        rules |= {"map_impl": _map, "scan": _scan}
        if target.name() not in rules:
            raise PayloadError(f"the higher-order op {target.name()} is not supported", choices=rules)
        return rules[target.name()](*args, **kwargs)

    def _laid_out(self, result: Any, node: Any) -> Any:
        """With the strides that the real op gives, since a later `view` may count on them."""
        expected, tracer = node.meta.get("val", node.meta.get("example_value")), self._tracer

        def fitted(x: Any, like: Any) -> Any:
            if not (isinstance(x, torch.Tensor) and isinstance(like, torch.Tensor)) or x.ndim != like.ndim:
                return x
            if list(map(plain, x.stride())) == list(map(plain, like.stride())) or free_unbacked_symbols(like):
                return x
            given = tree_leaves([self.env[each] for each in node.all_input_nodes])
            owners = (tracer.cell(each).owner for each in given if isinstance(each, torch.Tensor))
            return x if tracer.cell(x).owner in owners else tracer.like(like, tracer.content(x))

        if isinstance(expected, torch.SymFloat) and is_open(plain(result)) and node.target == "item":
            # torch.compile passes a float as a tensor. Its own symbol knows the example's value.
            current().bind(plain(expected), current().number(plain(result)))
            return expected
        if type(result) in (tuple, list) and isinstance(expected, tuple | list):
            return [fitted(x, like) for x, like in zip(result, expected)]
        return fitted(result, expected)

    def _cond(self, test: Any, then: Any, otherwise: Any, operands: Sequence[Any]) -> Any:
        """Both branches are computed, and one is chosen."""
        test = (
            test.reshape(()) != 0
            if isinstance(test, torch.Tensor)
            else torch.full((), test, dtype=torch.bool)
        )
        scope, results = current(), []
        for branch, is_taken in ((then, test), (otherwise, ~test)):
            first = len(scope.checks)
            results.append(branch(*operands))
            for number, (failures, message) in enumerate(scope.checks[first:], first):
                scope.checks[number] = self._tracer.array(self._any(failures) & is_taken), message
            scope.memo.clear()  # a check that one branch made does not hold for the other
        if any(a.shape != b.shape for a, b in zip(*results)):
            raise PayloadError("the branches of torch.cond must give tensors of the same shapes")
        return [a.where(test, b) for a, b in zip(*results)]

    def _any(self, failures: Array) -> Any:
        found = reduce("maximum", Spec((), BOOL), failures)
        return self._tracer.like(torch.zeros((), dtype=torch.bool), found)

    def _while(self, test: Any, body: Any, carried: Sequence[Any], others: Sequence[Any]) -> Any:
        """One more value is carried: whether a check has failed, which also ends the loop."""
        tracer, scope = self._tracer, current()
        if not all(isinstance(each, torch.Tensor) for each in carried):
            raise PayloadError("torch.while_loop can carry only tensors")
        state = [*carried, torch.zeros((), dtype=torch.bool)]
        starts = [tracer.array(each) for each in state]
        values = [each.value for each in starts]
        loop, memo, first = scf.WhileOp([each.type for each in values], values), scope.memo, len(scope.checks)
        messages: list[str] = []

        def held(values: Sequence[ir.Value]) -> list[Any]:
            arrays = (Array.dense(value, x.shape, x.dtype) for value, x in zip(values, starts))
            return [tracer.like(fake, array) for fake, array in zip(state, arrays)]

        for region, function in ((loop.before, test), (loop.after, body)):
            block, scope.memo = region.blocks.append(*(each.type for each in values)), dict(memo)
            with ir.InsertionPoint(block):
                *now, failed = held(list(block.arguments))
                given = function(*now, *others)
                while len(scope.checks) > first:
                    failures, message = scope.checks.pop()
                    failed, messages = failed | self._any(failures), [message, *messages]
                if function is test:
                    goes_on = tracer.array(tree_leaves(given)[0].reshape(()).bool() & ~failed).written_out()
                    scf.ConditionOp(element(goes_on, []), [tracer.array(x).value for x in (*now, failed)])
                else:
                    scf.YieldOp([tracer.array(x).value for x in (*given, failed)])
        scope.memo = memo
        *results, failed = held(list(loop.results))
        if messages:
            scope.checks.append((tracer.array(failed), "; or ".join(dict.fromkeys(messages))))
        return results


def _map(function: Any, stacks: Sequence[Any], others: Sequence[Any]) -> Any:
    return _scan(function, [], stacks, others)


def _scan(function: Any, carried: Sequence[Any], stacks: Sequence[Any], others: Sequence[Any]) -> Any:
    """Unrolled."""
    rows: list[Sequence[Any]] = []
    for step in zip(*(stack.unbind() for stack in stacks)):
        results = function(*carried, *step, *others)
        carried, rows = results[: len(carried)], [*rows, results[len(carried) :]]
    return [*carried, *map(torch.stack, zip(*rows))]


@contextmanager
def _at(node: Any) -> Iterator[None]:
    """The ops written here get the node's line and module path, and so does whatever goes wrong."""
    scope, target = current(), getattr(node.target, "overloadpacket", node.target)
    given = node.meta.get("location")
    if node.target is not operator.getitem:
        scope.op = getattr(target, "__name__", str(target))
        scope.line = (read_line(given) if given else _users_line(node)) or scope.line
    modules = list((node.meta.get("nn_module_stack") or {}).values())
    place = ir.Location.file(scope.line.file, scope.line.line, 0) if scope.line else ir.Location.unknown()
    try:
        with given or named(paths_to(_module_path(modules[-1][0]) if modules else ""), place):
            yield
    except Error as refusal:
        refusal.at = refusal.at or scope.line
        raise
    except Exception as problem:
        reason = f"{type(problem).__name__}: {first_paragraph(problem)}"
        raise PayloadError(f"cannot import {scope.op}: {reason}", at=scope.line) from problem


def _module_path(path: str) -> str:
    """torch.compile spells "layer1.0" as "L['self']._modules['layer1']._modules['0']"."""
    if not path.startswith("L["):
        return path
    parts = path.replace("._modules['", ".").replace("']", "").replace("[", ".").replace("]", "").split(".")
    return ".".join(parts[2:])


def _users_line(node: Any) -> Location | None:
    lines = (node.meta.get("stack_trace") or "").splitlines()
    frames = [line.strip().removeprefix('File "').split('", line ') for line in lines]
    users = [each for each in frames if len(each) == 2 and not _PYTORCHS_OWN.search(each[0])]
    return Location(users[-1][0], int(users[-1][1].partition(",")[0])) if users else None

"""`torch.compile(model, backend="tt_transforms")`. PyTorch finds this module through an entry point."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch.multiprocessing.reductions import StorageWeakRef

from ..errors import UsageError
from ..frontends.torch.constants import to_tensor
from ..frontends.torch.graphs import Graph, Input, is_argument, to_module
from ..frontends.walking import children
from . import compiling


def backend(
    graph: Any, examples: Sequence[Any], options: Mapping[str, Any] | None = None, mode: str | None = None
) -> Callable[..., Any]:
    """`options` are the keywords of `tt.compile`, and `freeze`, which makes constants of the weights."""
    if mode is not None:
        raise UsageError(f"the backend tt_transforms has no mode {mode!r}: give options={{'schedule': ...}}")
    return CompiledGraph(graph, examples, dict(options or {}))


class CompiledGraph:
    def __init__(self, graph: Any, examples: Sequence[Any], options: dict[str, Any]) -> None:
        self._graph, self._options = graph, options
        self._placeholders = graph.graph.find_nodes(op="placeholder")
        self._fakes = [node.meta["example_value"] for node in self._placeholders]
        self._outputs = [node.meta["example_value"] for node in graph.graph.output_node().args[0]]
        memories = {_memory(x): number for number, x in enumerate(self._fakes) if isinstance(x, torch.Tensor)}
        self._viewed = [memories.get(_memory(x)) if _is_static(x) else None for x in self._outputs]
        """For each output that is a view of an input, the number of that input."""
        freezes = options.pop("freeze", False)
        self._frozen = [number for number, x in enumerate(examples) if freezes and _is_weight(x)]
        self._compile(examples)

    def _compile(self, given: Sequence[Any]) -> None:
        inputs = [
            Input(node.name, fake, given[number] if number in self._frozen else None)
            for number, (node, fake) in enumerate(zip(self._placeholders, self._fakes))
        ]
        module = to_module(Graph(self._graph, inputs))
        if any(op.name == "util.global" for op in children(module.operation)):
            # The model's own buffers must see what is written to them, so they stay arguments.
            parameters = [n for n in self._frozen if isinstance(given[n], torch.nn.Parameter)]
            self._frozen = parameters if parameters != self._frozen else []
            return self._compile(given)
        self.compiled = compiling.compile(module, **self._options)
        self._arguments = [number for number, each in enumerate(inputs) if is_argument(each)]
        # The weights are held, so that no other tensor comes to have their addresses.
        self._weights, self._versions = [given[n].detach() for n in self._frozen], self._versions_of(given)

    def _versions_of(self, given: Sequence[Any]) -> list[tuple[int, int]]:
        weights = (given[number] for number in self._frozen)
        return [(x.data_ptr(), 0 if x.is_inference() else x._version) for x in weights]

    def __call__(self, *given: Any) -> Sequence[Any]:
        if self._versions_of(given) != self._versions:
            self._compile(given)
        arrays = self.compiled(*(given[number] for number in self._arguments))
        results = list(map(to_tensor, arrays if isinstance(arrays, tuple) else [arrays]))
        for number, (fake, viewed) in enumerate(zip(self._outputs, self._viewed)):
            if not isinstance(fake, torch.Tensor):
                results[number] = results[number].item()
            elif viewed is not None and given[viewed].dtype == fake.dtype:
                start = (
                    given[viewed].storage_offset()
                    + fake.storage_offset()
                    - self._fakes[viewed].storage_offset()
                )
                results[number] = given[viewed].as_strided(fake.shape, fake.stride(), start)
            elif fake.requires_grad:
                results[number] = _NoGradient.apply(results[number], _NEEDS_GRADIENT)
        return results


class _NoGradient(torch.autograd.Function):  # type: ignore[misc]
    """Without this, a backward pass would leave out the compiled part in silence."""

    @staticmethod
    def forward(context: Any, result: Any, needs_gradient: Any) -> Any:
        context.mark_dirty(result)
        return result

    @staticmethod
    def backward(context: Any, gradient: Any) -> None:
        raise UsageError("the backend tt_transforms is for inference, and computes no gradients")


with torch.inference_mode(False):
    _NEEDS_GRADIENT = torch.empty(0, requires_grad=True)


def _is_weight(x: Any) -> bool:
    """Dynamo marks a module's buffers as having a fixed address."""
    return isinstance(x, torch.nn.Parameter) or hasattr(x, "_dynamo_static_input_type")


def _is_static(x: Any) -> bool:
    return isinstance(x, torch.Tensor) and all(
        type(n) is int for n in (*x.shape, *x.stride(), x.storage_offset())
    )


def _memory(x: Any) -> Any:
    return StorageWeakRef(x.untyped_storage())

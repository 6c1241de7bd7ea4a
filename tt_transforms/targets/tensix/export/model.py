"""model.py: a program's commands as straight-line calls of ttnn, with its weights in a file beside it."""

import io
from collections import defaultdict
from importlib.resources import files
from typing import TYPE_CHECKING

import jinja2
import numpy as np

from ....program import Op, Value
from ...signature import Signature
from ..lowering.layout import Layout
from ..placement.commands import Command, Download, Launch, Rearrange, Tensor, Upload
from ..placement.partition import argument_number, is_literal
from ..placement.views import MOVING, View
from ..runtime.card_worker import DTYPES
from .host_ops import HostOps, NotExported, dtype_of, literal

if TYPE_CHECKING:
    from ..generation import Generation

WEIGHTS = "weights.npz"
_LEAKED = "a NaN or an infinity went through a mask or a shift, which may have spread it"


def model_files(generation: "Generation", signature: Signature) -> dict[str, str | bytes]:
    """model.py and its weights, or `NotExported`."""
    writer = _Writer(generation, signature)
    template = files(__package__).joinpath("model.py.jinja").read_text(encoding="utf-8")
    source = jinja2.Template(template, trim_blocks=True, keep_trailing_newline=True).render(
        device=generation.device.name,
        signature=f"({', '.join(map(str, signature.inputs))}) -> ({', '.join(map(str, signature.outputs))})",
        kernels=[each.name for each in generation.kernels],
        weights=WEIGHTS,
        parameters=["self", *(f"input{n}" for n in range(len(signature.inputs)))],
        setup=writer.setup,
        call=writer.call,
        ops={
            view.op
            for each in generation.commands
            if isinstance(each, Rearrange)
            for view in each.view.walk()
        },
    )
    weights = io.BytesIO()
    np.savez(weights, allow_pickle=False, **writer.weights)
    return {"model.py": source, WEIGHTS: weights.getvalue()}


class _Writer:
    def __init__(self, generation: "Generation", signature: Signature) -> None:
        self.signature, partition = signature, generation.partition
        self.setup: list[str] = []
        self.call: list[str] = []
        self.weights: dict[str, np.ndarray] = {}
        self._names: dict[Value, str] = {}
        function = generation.scheduled.entry
        commands: dict[Op, list[Command]] = defaultdict(list)
        for call in generation.calls:
            commands[call.at] += call.commands
        if signature.has_state or any(call.at.parent is not function for call in generation.calls):
            raise NotExported("the program keeps state, or has kernels in loops, branches or other functions")
        self.weights |= {each.tensor.name: each.matrix() for each in generation.constants}
        for tensor in generation.tensors:
            array = (
                f'weights["{tensor.name}"]' if tensor.name in self.weights else f"np.zeros({tensor.shape})"
            )
            place = f"ttnn.{DTYPES[tensor.data_format]}, device=device, memory_config={tensor.memory}"
            place += "" if tensor.is_tiled else ", layout=ttnn.ROW_MAJOR_LAYOUT"
            self.setup.append(f"{_tensor(tensor)} = as_tensor({array}, {place})")
        self.setup.append("self.is_warm = False")
        for number, (value, type_) in enumerate(zip(function.arguments, signature.inputs)):
            self._names[value] = name = f"input{number}"
            self.call.append(f"{name} = argument({name}, {type_.shape}, {dtype_of(type_.element)})")
        self._results: dict[int, str] = {}
        for op in function.children:
            self.call += [line for command in commands[op] for line in self._command(command)]
            if op in partition.host_ops and not (op.results and is_literal(op.results[0])):
                self.call += self._host(op)
        self.call += self._ending(function.children[-1])

    def _name(self, value: Value) -> str:
        if value not in self._names:
            self._names[value] = name = f"v{len(self._names)}"
            if value.constant is not None and not value.type.is_tensor:
                self._names[value] = literal(value.constant, value.type.element)
            elif value.constant is not None:
                self.weights[name] = value.constant.astype(
                    np.float32 if value.type.element == "bf16" else value.type.dtype
                )
                self._names[value] = f"self.{name}"
                self.setup.append(f'self.{name} = weights["{name}"]')
            elif (number := argument_number(value)) is not None:
                self._names[value] = f"input{number}"
        return self._names[value]

    def _host(self, op: Op) -> list[str]:
        if op.name in ("hal.tensor.import", "hal.tensor.export"):
            source, (result,) = self._name(op.operands[0]), op.results
            dtype = f".astype({dtype_of(result.type.element)})" if result.type.is_tensor else ""
            self._names[result] = name = f"v{len(self._names)}"
            return [f"{name} = {source}{dtype}"]
        return HostOps(self._name).lines(op)

    def _command(self, command: Command) -> list[str]:
        match command:
            case Upload(order=Layout()):
                raise NotExported(f"the host must gather the blocks of a tensor of {command.source}")
            case Upload(source=Value() as source):
                line = f"upload({_on_host(command.packing, self._name(source))}, {_tensor(command.tensor)})"
                return ["if not self.is_warm:", f"    {line}"] if command.once else [line]
            case Rearrange():
                lines: list[str] = []
                result = self._on_device(command.view, lines)
                return [*lines, f"ttnn.copy({result}, {_tensor(command.tensor)})"]
            case Launch():
                return [f"{command.kernel}({', '.join(map(_tensor, (*command.inputs, *command.outputs)))})"]
        assert isinstance(command, Download)
        name = self._name(command.value)
        lines = [f"{name} = {_on_host(command.view, f'download({_tensor(command.tensor)})')}"]
        lines += [f"require(not np.isnan({name}).any(), {_LEAKED!r})"] * command.leaks_nan
        if isinstance(command.result, int):
            self._results[command.result] = name
        element = command.value.type.element
        return (
            lines if element in ("f32", "bf16") else [*lines, f"{name} = {name}.astype({dtype_of(element)})"]
        )

    def _on_device(self, view: View, lines: list[str]) -> str:
        if view.op == "leaf":
            return _tensor(*view.arguments)
        inputs = [self._on_device(each, lines) for each in view.inputs]
        if view.op in ("window", "insert"):
            starts = ", ".join(self._name(at) if isinstance(at, Value) else str(at) for at in view.arguments)
            text = f"{view.op}({', '.join(inputs)}, [{starts}]{f', {view.shape}' * (view.op == 'window')})"
        elif view.op in MOVING:
            given = [self._name(each) if isinstance(each, Value) else str(each) for each in view.arguments]
            text = (
                f"{view.op}({', '.join([*inputs, *given, *[str(view.shape[:2])] * (view.op == 'lookup')])})"
            )
        else:
            op, arguments = view.op, list(map(str, view.arguments))
            if op in ("pad", "extend"):
                op, arguments = "pad", [str(list(view.arguments[0])), "0.0"]
            elif op == "typecast":
                arguments = [f"ttnn.{DTYPES[view.arguments[0]]}"]
            first = f"[{', '.join(inputs)}]" if op == "concat" else inputs[0]
            text = f"ttnn.{op}({', '.join([first, *arguments])}, memory_config=DRAM)"
        lines.append(f"step{len(lines)} = {text}")
        return f"step{len(lines) - 1}"

    def _ending(self, end: Op) -> list[str]:
        names = [self._results.get(n) or self._name(value) for n, value in enumerate(end.operands)]
        checks = zip(names[len(self.signature.outputs) :], self.signature.checks)
        results = [
            f"{name}.astype({dtype_of(each.element)})" for name, each in zip(names, self.signature.outputs)
        ]
        return [
            *(f"require(not {name}.any(), {message!r})" for name, message in checks),
            "self.is_warm = True",
            f"return {', '.join(results) or '()'}",
        ]


def _tensor(tensor: Tensor) -> str:
    return f"self.{tensor.owner.name}"


def _on_host(view: View, source: str) -> str:
    if view.op == "leaf":
        return source
    array = _on_host(view.inputs[0], source)
    if view.op == "slice":
        return f"{array}[{', '.join(f'{start}:{end}' for start, end in zip(*view.arguments))}]"
    if view.op in ("pad", "extend"):
        return f"np.pad({array}, {view.arguments[0]}, {'constant' if view.op == 'pad' else 'edge'!r})"
    return f"{array}.{'transpose' if view.op == 'permute' else 'reshape'}({view.arguments[0]})"

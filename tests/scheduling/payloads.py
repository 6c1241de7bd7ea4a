"""A short way to write linalg payloads for tests."""

import itertools
import re
from dataclasses import dataclass

import numpy as np

from tt_transforms.program.types import DTYPES

SUM = ("0.0", "arith.addf")
MAX = ("0xFF800000", "arith.maximumf")
MIN = ("0x7F800000", "arith.minimumf")
PRODUCT = ("1.0", "arith.mulf")


@dataclass(frozen=True)
class Size:
    """A size that the payload either states, or computes in the value `name`."""

    value: int
    name: str | None = None

    def __str__(self):
        return "?" if self.name else str(self.value)


@dataclass(frozen=True)
class Tensor:
    name: str
    sizes: tuple[Size, ...]
    element: str = "f32"

    @property
    def type(self):
        return f"tensor<{'x'.join([*map(str, self.sizes), self.element])}>"

    @property
    def shape(self):
        return tuple(size.value for size in self.sizes)


class Payload:
    """Each op bears its `tag` as an attribute, which also keeps the prologue from merging it with others."""

    def __init__(self):
        self.arguments, self.lines, self.names = [], [], (f"%v{n}" for n in itertools.count())

    def emit(self, text):
        name = next(self.names)
        self.lines.append(f"{name} = {text}")
        return name

    def argument(self, *shape, dynamic=(), element="f32"):
        """Sizes may be numbers, or the sizes of other tensors."""
        name = f"%arg{len(self.arguments)}"
        sizes = [
            size if isinstance(size, Size) else Size(size, "?" if d in dynamic else None)
            for d, size in enumerate(shape)
        ]
        type_ = Tensor(name, tuple(sizes), element).type
        for d, size in enumerate(sizes):
            if size.name == "?":
                sizes[d] = Size(size.value, self.emit(f"tensor.dim {name}, {self.index(d)} : {type_}"))
        self.arguments.append(Tensor(name, tuple(sizes), element))
        return self.arguments[-1]

    def constant(self, *shape):
        shell = Tensor("", tuple(map(Size, shape)))
        values = np.random.default_rng(shape).integers(-8, 9, shape) / 8
        return Tensor(self.emit(f"arith.constant dense<{values.tolist()}> : {shell.type}"), shell.sizes)

    def index(self, value):
        return self.emit(f"arith.constant {value} : index")

    def grown(self, size, by):
        if not size.name or not by:
            return Size(size.value + by, size.name)
        return Size(size.value + by, self.emit(f"affine.apply affine_map<(d) -> (d + {by})>({size.name})"))

    def empty(self, sizes, element="f32"):
        shell = Tensor("", tuple(size if isinstance(size, Size) else Size(size) for size in sizes), element)
        dynamic = ", ".join(size.name for size in shell.sizes if size.name)
        return Tensor(self.emit(f"tensor.empty({dynamic}) : {shell.type}"), shell.sizes, element)

    def fill(self, sizes, value="0.0", element="f32"):
        empty, value = self.empty(sizes, element), self.emit(f"arith.constant {value} : {element}")
        text = f"linalg.fill ins({value} : {element}) outs({empty.name} : {empty.type}) -> {empty.type}"
        return Tensor(self.emit(text), empty.sizes, element)

    def generic(self, tag, indexing, inputs, init, body):
        """`indexing` reads like "i, k; k, j -> i, j". `body` makes %r of %a, %b, ... and the init, %out."""
        *reads, written = re.split(";|->", indexing)
        parallel = re.findall(r"\b[a-z]\b", written)
        loops = list(dict.fromkeys([*parallel, *sorted(re.findall(r"\b[a-z]\b", indexing))]))
        maps = ", ".join(f"affine_map<({', '.join(loops)}) -> ({each})>" for each in (*reads, written))
        iterators = ", ".join('"parallel"' if loop in parallel else '"reduction"' for loop in loops)
        values = [f"%{letter}: {each.element}" for letter, each in zip("abc", inputs)]
        name = self.emit(
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}} "
            f"{_operands(inputs, init)} "
            f"attrs = {{{tag}}} {{\n^bb0({', '.join(values)}, %out: {init.element}):\n{body}\n"
            f"linalg.yield %r : {init.element}\n}} -> {init.type}"
        )
        return Tensor(name, init.sizes, init.element)

    def named(self, name, tag, inputs, init):
        text = f"linalg.{name} {{{tag}}} {_operands(inputs, init)} -> {init.type}"
        return Tensor(self.emit(text), init.sizes, init.element)

    def elementwise(self, tag, op, *inputs):
        loops = ", ".join("ijkl"[: len(inputs[0].sizes)])
        body = f"%r = {op} {', '.join(['%a', '%b'][: len(inputs)])} : {inputs[0].element}"
        indexing = f"{';'.join([loops] * len(inputs))} -> {loops}"
        return self.generic(tag, indexing, inputs, self.empty(inputs[0].sizes, inputs[0].element), body)

    def matmul(self, tag, a, b, init=None):
        return self.named("matmul", tag, [a, b], init or self.fill((a.sizes[0], b.sizes[1])))

    def stencil(self, tag, image, taps, axis):
        """A weighted sum along one axis of a 2-D image. The weights are a new argument."""
        sizes = [self.grown(size, 1 - taps) if d == axis else size for d, size in enumerate(image.sizes)]
        indexing = f"{['i + k, j', 'i, j + k'][axis]}; k -> i, j"
        return self.generic(tag, indexing, [image, self.argument(taps)], self.fill(sizes), MULTIPLY_ADD)

    def reduce(self, tag, matrix, how=SUM, term="", axis=1):
        """Reduce one axis of a matrix. `term` is a unary op to apply first."""
        first, value = (f"%t = {term} %a : f32\n", "%t") if term else ("", "%a")
        init = self.fill([matrix.sizes[1 - axis]], how[0])
        return self.generic(
            tag, f"{['k, i', 'i, k'][axis]} -> i", [matrix], init, f"{first}%r = {how[1]} %out, {value} : f32"
        )

    def pad(self, tensor, low, high, value="0.0"):
        sizes = tuple(self.grown(size, a + b) for size, a, b in zip(tensor.sizes, low, high))
        result, value = (
            Tensor("", sizes, tensor.element),
            self.emit(f"arith.constant {value} : {tensor.element}"),
        )
        indices = ", ".join(f"%i{d}: index" for d in range(len(sizes)))
        body = f"{{\n^bb0({indices}):\ntensor.yield {value} : {tensor.element}\n}}"
        text = f"tensor.pad {tensor.name} low{list(low)} high{list(high)} {body}"
        return Tensor(self.emit(f"{text} : {tensor.type} to {result.type}"), sizes, tensor.element)

    def slice(self, tensor, offsets, shape, strides=None):
        result = Tensor("", tuple(map(Size, shape)), tensor.element)
        box = f"{list(offsets)} {list(shape)} {list(strides or [1] * len(shape))}"
        return Tensor(
            self.emit(f"tensor.extract_slice {tensor.name}{box} : {tensor.type} to {result.type}"),
            result.sizes,
        )

    def reshape(self, tensor, groups, shape):
        result = Tensor("", tuple(map(Size, shape)), tensor.element)
        is_split = len(shape) > len(tensor.sizes)
        text = (
            f"expand_shape {tensor.name} {groups} output_shape {list(shape)}"
            if is_split
            else f"collapse_shape {tensor.name} {groups}"
        )
        return Tensor(self.emit(f"tensor.{text} : {tensor.type} into {result.type}"), result.sizes)

    def text(self, *results):
        arguments = ", ".join(f"{each.name}: {each.type}" for each in self.arguments)
        names, types = ", ".join(each.name for each in results), ", ".join(each.type for each in results)
        body = "\n".join(self.lines)
        return f"func.func @main({arguments}) -> ({types}) {{\n{body}\nreturn {names} : {types}\n}}\n"

    def inputs(self, low=-1.0, high=1.0):
        rng = np.random.default_rng(0)
        drawn = [(rng.uniform(low, high, each.shape), each.element) for each in self.arguments]
        return [
            values > 0 if element == "i1" else values.astype(DTYPES[element]) for values, element in drawn
        ]


COUNTER = """%i = linalg.index 1 : index
%n = arith.index_cast %i : index to i32
%b = arith.sitofp %n : i32 to f32
"""
MULTIPLY_ADD = "%p = arith.mulf %a, %b : f32\n%r = arith.addf %out, %p : f32"


def _operands(inputs, init):
    names, types = ", ".join(each.name for each in inputs), ", ".join(each.type for each in inputs)
    return f"ins({names} : {types}) outs({init.name} : {init.type})"

"""The calls that a schedule or a recipe made, as the source of a schedule that makes them again."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

from ..program import Kind
from .loop_handle import LoopHandle
from .op_handle import OpHandle
from .recorder import Call

_LONGEST_LISTED = 7
_STEMS = {
    Kind.CONTRACTION: "matmul",
    Kind.CONVOLUTION: "conv",
    Kind.POOLING: "pool",
    Kind.REDUCTION: "reduce",
}
_RESULTS = {
    "copy_to_local": ("copy",),
    "split_reduction": ("parts",),
    "im2col": ("windows",),
    "winograd": ("inputs", "filters", "sums"),
    "online_softmax": ("sums",),
    "vectorize": ("vectors",),
}


class Printer:
    """Gives each handle a name, which holds across the calls that it is given."""

    def __init__(self) -> None:
        self._names: dict[int, str] = {}
        self._taken = {"s", "tt"}

    def lines(self, calls: Sequence[Call]) -> list[str]:
        used = {id(each) for call in calls for each in handles_used(call)}
        lines: list[str] = []
        for call in calls:
            arguments = [self._text(each, lines) for each in call.arguments]
            arguments += [f"{name}={self._text(value, lines)}" for name, value in call.keywords.items()]
            subject = (
                self._text(call.subject, lines) if isinstance(call.subject, OpHandle | LoopHandle) else "s"
            )
            made = [each for each in handles_in([call.result]) if each is not call.subject]
            names = [
                self._name(each, f"{stem}{_number(subject)}")
                for each, stem in zip(made, _stems(call) * len(made))
                if any(id(other) in used for other in made)
            ]
            lines.append(
                f"{', '.join(names)}{' = ' * bool(names)}{subject}.{call.name}({', '.join(arguments)})"
            )
        return lines

    def _text(self, value: object, lines: list[str]) -> str:
        if isinstance(value, LoopHandle) and value.part_of:
            whole, key = value.part_of
            return f"{self._text(whole, lines)}[{self._text(key, lines)}]"
        if isinstance(value, OpHandle) and id(value) not in self._names:
            kind = value.fact.kind if value.fact else Kind.OTHER
            name = self._name(value, f"{_STEMS.get(kind, 'op')}{value.position}")
            lines.append(f"{name} = s.op({value.position})")
        if isinstance(value, OpHandle | LoopHandle):
            return self._names[id(value)]
        if isinstance(value, Mapping):
            items = (f"{self._text(key, lines)}: {self._text(item, lines)}" for key, item in value.items())
            return f"{{{', '.join(items)}}}"
        if isinstance(value, list) and value and all(type(item) is int for item in value):
            return _with_ranges(value)
        if isinstance(value, list):
            return f"[{', '.join(self._text(item, lines) for item in value)}]"
        is_plain_text = isinstance(value, str) and value.isprintable() and not set(value) & set('"\\')
        return f'"{value}"' if is_plain_text else repr(value)

    def _name(self, handle: object, name: str) -> str:
        stem, letters = name, iter(range(2, 1 << 30))
        while name in self._taken:
            name = f"{stem}_{next(letters)}"
        self._taken.add(name)
        self._names[id(handle)] = name
        return name


def schedule_source(name: str, body: Sequence[str]) -> str:
    header = ["import tt_transforms as tt", "", "", "@tt.schedule", f"def {name}(s):"]
    return "\n".join([*header, *(f"    {line}".rstrip() for line in body or ["pass"]), ""])


def _with_ranges(numbers: Sequence[int]) -> str:
    parts: list[str] = []
    for _, pairs in itertools.groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in pairs]
        parts += [f"*range({run[0]}, {run[-1] + 1})"] if len(run) > _LONGEST_LISTED else map(str, run)
    return parts[0][1:] if len(parts) == 1 and len(numbers) > 1 else f"[{', '.join(parts)}]"


def _stems(call: Call) -> tuple[str, ...]:
    return _RESULTS.get(call.name) or (("tasks",) if call.keywords.get("parallel") else ("loops",))


def _number(name: str) -> str:
    return name.lstrip("abcdefghijklmnopqrstuvwxyz")


def handles_used(call: Call) -> list[object]:
    """A loop that was picked from several counts as all of them."""
    return [_whole(each) for each in handles_in([call.subject, *call.arguments, call.keywords])]


def _whole(handle: OpHandle | LoopHandle) -> object:
    return _whole(handle.part_of[0]) if isinstance(handle, LoopHandle) and handle.part_of else handle


def handles_in(values: Sequence[object]) -> Iterator[OpHandle | LoopHandle]:
    for value in values:
        if isinstance(value, OpHandle | LoopHandle):
            yield value
        elif isinstance(value, Mapping | list | tuple):
            yield from handles_in(list(value.values() if isinstance(value, Mapping) else value))

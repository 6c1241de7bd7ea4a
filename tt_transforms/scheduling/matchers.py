"""Tests on ops, which combine with `&`, `|` and `~`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import ScheduleError
from ..program import Kind
from .model import Node
from .model.layouts import Pattern


@dataclass(frozen=True)
class Matcher:
    text: str
    test: Callable[[Node], bool]
    pattern: Pattern | None = None
    """The same test in a form that a script can make with no payload, if there is one."""
    names_helpers: bool = False
    """Whether it asks for fills, pads or views by name. Otherwise these are passed over."""

    def __call__(self, node: Node) -> bool:
        return (node.computes or self.names_helpers) and self.test(node)

    def __and__(self, other: "Matcher") -> "Matcher":
        if self is anything:
            return other
        text, helpers = f"{self} and {other}", self.names_helpers or other.names_helpers
        return Matcher(
            text,
            lambda node: self.test(node) and other.test(node),
            _both(self.pattern, other.pattern),
            helpers,
        )

    def __or__(self, other: "Matcher") -> "Matcher":
        helpers = self.names_helpers or other.names_helpers
        return Matcher(f"({self} or {other})", lambda node: self(node) or other(node), None, helpers)

    def __invert__(self) -> "Matcher":
        return Matcher(f"not {self}", lambda node: not self.test(node))

    def feeding(self, consumer: "Matcher") -> "Matcher":
        """Those that have such a consumer."""
        return self & Matcher(f"feeding {consumer}", lambda node: bool(neighbours(node, "users", consumer)))

    def fed_by(self, producer: "Matcher") -> "Matcher":
        """Those that have such a producer."""
        return self & Matcher(f"fed by {producer}", lambda node: bool(neighbours(node, "sources", producer)))

    def __str__(self) -> str:
        return self.text


def _of_kind(kind: Kind, *, in_script: bool = False) -> Matcher:
    return Matcher(kind.value, lambda node: node.kind == kind, Pattern(kind=kind) if in_script else None)


anything = Matcher("any op", lambda _: True, Pattern())
contraction = _of_kind(Kind.CONTRACTION, in_script=True)
convolution = _of_kind(Kind.CONVOLUTION, in_script=True)
pooling = _of_kind(Kind.POOLING)
reduction = _of_kind(Kind.REDUCTION)
elementwise = _of_kind(Kind.ELEMENTWISE)


def where(
    *matchers: Matcher | str,
    attr: str | Mapping[str, Any] | None = None,
    name: str | Sequence[str] | None = None,
    element: str | None = None,
    shape: Sequence[int | None] | None = None,
    function: str | None = None,
) -> Matcher:
    """The ops that pass every test given.

    `attr` is a tag that must be set, or a dictionary of tags and their values; a value that is itself a
    dictionary asks for those keys inside a dictionary attribute. `name` is an op's name, or several; a bare
    string means the same. `element` and `shape` are those of the result, with None for any size.
    """
    parts = [_named([each]) if isinstance(each, str) else each for each in matchers]
    if wrong := [each for each in parts if not isinstance(each, Matcher)]:
        raise ScheduleError(
            f"{wrong[0]!r} is not a matcher", choices=["tt.contraction", "'linalg.matmul'", "attr='tag'"]
        )
    if attr is not None:
        parts += [_tagged(*tag) for tag in ({attr: None} if isinstance(attr, str) else attr).items()]
    if name is not None:
        parts.append(_named([name] if isinstance(name, str) else name))
    if element is not None:
        parts.append(
            Matcher(f"of {element}", lambda node: any(r.type.element == element for r in node.results))
        )
    if shape is not None:
        parts.append(Matcher(f"of shape {tuple(shape)}", lambda node: _has_shape(node, shape)))
    if function is not None:
        parts.append(Matcher(f"in @{function}", lambda node: _is_in(node, function)))
    combined = anything
    for part in parts:
        combined &= part
    return combined


def neighbours(node: Node, direction: str, matcher: Matcher = anything) -> list[Node]:
    """The nearest "users" or "sources" that match, seen through pads, slices, reshapes and added copies."""

    def walk(start: Node) -> Iterator[Node]:
        for each in getattr(start, direction):
            if each.original and matcher(each) and not each.consumed:
                yield each
            elif not (each.computes and each.original):
                yield from walk(each)

    return list(dict.fromkeys(walk(node)))


def tags_of(node: Node) -> Mapping[str, Any]:
    return {**(node.original.tags if node.original else {}), **node.annotations}


def _tagged(name: str, value: Any) -> Matcher:
    def test(node: Node) -> bool:
        return name in (tags := tags_of(node)) and _agrees(tags[name], value)

    pattern = None if isinstance(value, Mapping) else Pattern(tags=((name, value),))
    return Matcher(f"tagged {name}" + ("" if value is None else f" = {value!r}"), test, pattern)


def _agrees(found: Any, wanted: Any) -> bool:
    if wanted is None:
        return found is not False and found != "false"
    if isinstance(wanted, Mapping):
        return isinstance(found, Mapping) and all(
            k in found and _agrees(found[k], v) for k, v in wanted.items()
        )
    if isinstance(found, str) and isinstance(wanted, bool | int):  # XLA's metadata holds only strings
        return found.lower() == str(wanted).lower()
    return found == (list(wanted) if isinstance(wanted, tuple) else wanted)


def _named(names: Sequence[str]) -> Matcher:
    def test(node: Node) -> bool:
        return node.name in names or (node.original is not None and node.original.name in names)

    return Matcher(" or ".join(names), test, Pattern(names=tuple(names)), names_helpers=True)


def _has_shape(node: Node, shape: Sequence[int | None]) -> bool:
    shapes = (result.type.shape for result in node.results if len(result.type.shape) == len(shape))
    return any(all(wanted in (None, size) for wanted, size in zip(shape, found)) for found in shapes)


def _is_in(node: Node, function: str) -> bool:
    """Calls are inlined before a schedule runs, so a callee is known only if locations name it."""
    return node.original is not None and (
        node.original.function.symbol == function or function in tags_of(node)
    )


def _both(a: Pattern | None, b: Pattern | None) -> Pattern | None:
    if a is None or b is None or (a.names and b.names) or (a.kind and b.kind):
        return None
    return Pattern(a.tags + b.tags, a.names or b.names, a.kind or b.kind)

"""What there is to tune, and how one setting of it becomes a schedule and Python source."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..errors import UsageError
from ..program import Program
from ..program.work import flops
from ..recipes.plan import Choice, Plan
from ..scheduling import Schedule, Target, schedule
from .source import Source

Setting = Mapping[str, str]
"""For each knob, the `repr` of its value: a form that the database can hold."""

_FACTORS = (2, 0.5, 4, 0.25, 8, 32)


@dataclass(frozen=True)
class Knob:
    name: str
    values: Mapping[str, Any]
    """By `repr`. The first is the one that the schedule starts with."""
    group: int = 0
    """Knobs of different groups act on different kernels."""
    is_structure: bool = False
    """Whether it adds or removes a step."""

    @classmethod
    def of(cls, name: str, start: Any, others: Sequence[Any], group: int = 0) -> "Knob":
        return cls(name, {repr(value): value for value in (start, *others)}, group)


class Space(ABC):
    def __init__(self, knobs: Sequence[Knob], weights: Sequence[float] = (1,)) -> None:
        self.knobs = {knob.name: knob for knob in knobs if len(knob.values) > 1}
        self.weights = weights
        """For each group, its share of the search."""
        self.start: Setting = {name: next(iter(knob.values)) for name, knob in self.knobs.items()}

    def changes(self, setting: Setting) -> dict[str, Any]:
        """The values of the knobs that differ from the start."""
        return {
            name: self.knobs[name].values[text] for name, text in setting.items() if text != self.start[name]
        }

    @abstractmethod
    def schedule(self, setting: Setting) -> Schedule: ...

    @abstractmethod
    def python(self, setting: Setting) -> str:
        """The source of a file that holds that schedule."""


class PlanSpace(Space):
    """The options of each of `auto`'s groups. Groups of the same ops and shapes share their knobs."""

    def __init__(self, plan: Plan, program: Program, target: Target) -> None:
        alike: dict[object, list[Choice]] = {}
        for choice in plan.choices:
            ops = [program.ops[position] for position in choice.ops]
            shapes = tuple((op.name, *(str(value.type) for value in op.operands)) for op in ops)
            alike.setdefault((shapes, repr(choice.knobs), repr(choice.options)), []).append(choice)
        self._plan, self._program, self._target = plan, program, target
        self.samples = [choices[0].ops for choices in alike.values()]
        """For each set of alike groups, the ops of the first."""
        self._group = {
            choice.ops: group for group, choices in enumerate(alike.values()) for choice in choices
        }
        knobs = [
            Knob.of(f"group{group}.{name}", choice.knobs.get(name), values, group)
            for group, (choice, *_) in enumerate(alike.values())
            for name, values in choice.options.items()
        ]
        work = [sum(flops(program.ops[at]) for each in group for at in each.ops) for group in alike.values()]
        super().__init__(knobs, [1 + amount for amount in work])

    def schedule(self, setting: Setting) -> Schedule:
        return replace(schedule(self._changed(setting).apply), name="tuned")

    def python(self, setting: Setting) -> str:
        return self._changed(setting).python(self._program, self._target, "tuned")

    def _changed(self, setting: Setting) -> Plan:
        changes = self.changes(setting)

        def changed(choice: Choice) -> Choice:
            names = {knob: f"group{self._group[choice.ops]}.{knob}" for knob in choice.options}
            own = {knob: changes[name] for knob, name in names.items() if name in changes}
            return replace(choice, knobs={**choice.knobs, **own})

        return replace(self._plan, choices=tuple(map(changed, self._plan.choices)))


class KnobSpace(Space):
    """A schedule's keyword arguments. `spec` is how the user named it, and `fixed` are the knobs they set."""

    def __init__(
        self, base: Schedule, spec: Any, given: Mapping[str, Sequence[Any]], fixed: Collection[str]
    ) -> None:
        base(**dict.fromkeys(given))  # refuses an unknown knob
        for name, values in given.items():
            if not isinstance(values, list | range) or not values:
                raise UsageError(f"the values to try for {name} must be a list, not {values!r}")
        self._base, self._fixed = base, fixed
        self._source = Source(base, spec)
        self.result_name = self._source.result
        knobs = [Knob.of(name, base.knobs[name], values) for name, values in given.items()]
        for name, value in base.knobs.items():
            if name not in given and name not in fixed:
                knobs += inferred(name, value)
        super().__init__(knobs)

    def schedule(self, setting: Setting) -> Schedule:
        return self._base(**self._arguments(setting))

    def python(self, setting: Setting) -> str:
        return self._source.binding(
            {name: self._base.knobs[name] for name in self._fixed} | self._arguments(setting)
        )

    def _arguments(self, setting: Setting) -> dict[str, Any]:
        arguments: dict[str, Any] = {}
        for label, value in self.changes(setting).items():
            name, _, place = label.removesuffix("]").partition("[")
            if place:
                whole = list(arguments.get(name, self._base.knobs[name]))
                whole[int(place)] = value
                value = tuple(whole)
            arguments[name] = value
        return arguments


def inferred(name: str, value: Any) -> Iterator[Knob]:
    """A flag is flipped and a size is scaled, also inside a tuple. Zero often means "all", and stays."""
    if isinstance(value, bool):
        yield Knob.of(name, value, [not value])
    elif isinstance(value, int) and value > 0:
        yield Knob.of(name, value, [max(1, int(value * factor)) for factor in _FACTORS])
    elif isinstance(value, tuple | list) and all(isinstance(each, int) for each in value):
        for place, each in enumerate(value):
            yield from inferred(f"{name}[{place}]", each)

"""Walks over expressions: finding their parts, rewriting them, and counting their cost."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from .expr import Apply, E, Expr, Gather, Guard, Load, Pick, Reduce, Repair, const, guard
from .indices import TYPICAL_SIZE, Affine, Size, Values, Var, affine


def walk(
    roots: Iterable[Expr], inside: Callable[[Expr], Iterable[Expr]] = lambda e: e.args
) -> Iterator[Expr]:
    """Each expression once, after those that `inside` gives for it."""
    seen: set[Expr] = set()
    path: list[Expr] = []
    stack = [iter(roots)]
    while stack:
        for node in stack[-1]:
            if node not in seen:
                seen.add(node)
                path.append(node)
                stack.append(iter(inside(node)))
                break
        else:
            stack.pop()
            if path:
                yield path.pop()


def find(kind: type[E], *roots: Expr) -> list[E]:
    return [node for node in walk(roots) if isinstance(node, kind)]


def rewrite(root: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """Apply `change` to each expression, after its arguments."""
    new: dict[Expr, Expr] = {}
    for node in walk([root]):
        args = tuple(new[arg] for arg in node.args)
        new[node] = change(node if args == node.args else node.rebuild(args, node.indices))
    return new[root]


def replaced(roots: Sequence[Expr], parts: Mapping[Expr, Expr]) -> list[Expr]:
    """The expressions with others in place of some of their parts."""
    new = dict(parts)
    for node in walk(roots, lambda each: () if each in parts else each.args):
        if node not in parts:
            args = tuple(new[arg] for arg in node.args)
            new[node] = node if args == node.args else node.rebuild(args, node.indices)
    return [new[root] for root in roots]


def central(value: Expr) -> tuple[Expr, list[Affine]]:
    """The expression in the middle of its range, with no guards, and the conditions under which it is so."""
    failing: dict[Expr, Affine | None] = {}

    def taken(node: Expr) -> Sequence[Expr]:
        if not isinstance(node, Guard):
            return node.args
        failing[node] = next((each for each in node.at if _in_the_middle(each) < 0), None)
        return [node.args[failing[node] is not None]]

    new: dict[Expr, Expr] = {}
    conditions: list[Affine] = []
    for node in walk([value], taken):
        if node in failing:
            failed = failing[node]
            conditions += node.indices if failed is None else [-1 - failed]
            new[node] = new[node.args[failed is not None]]
        else:
            args = tuple(new[arg] for arg in node.args)
            new[node] = node if args == node.args else node.rebuild(args, node.indices)
    return new[value], conditions


def _in_the_middle(index: Affine) -> int:
    middle = {var: affine(TYPICAL_SIZE if isinstance(var, Size) else var.size // 2) for var in index.vars}
    return index.substitute(middle).const


def masked_by(value: Expr, condition: Affine, var: Var) -> Expr:
    """The expression, with each load that moves with `var` reading nothing where the condition fails."""
    added: set[Expr] = set()

    def protect(node: Expr) -> Expr:
        if isinstance(node, Guard) and node.args[0] in added:
            return guard([*node.at, condition], node.args[0].args[0], node.args[1])
        if isinstance(node, Load) and var in node.vars:
            node = guard([condition], node, const(0, node.element))
            added.update([node] if isinstance(node, Guard) else [])
        return node

    return rewrite(value, protect)


def swap(root: Expr, old: Expr, new: Expr) -> Expr:
    return replaced([root], {old: new})[0]


def substitute(root: Expr, values: Values) -> Expr:
    """The expression with other indices in place of some variables."""
    return substitutions([root], values).get(root, root)


def at_points(roots: Sequence[Expr], points: Sequence[Values]) -> list[Expr]:
    """Each expression at the first point, then each at the second, and so on."""
    common = {var: index for var, index in points[0].items() if all(each[var] == index for each in points)}
    roots = [substitute(root, common) for root in roots]
    rest = [{var: index for var, index in each.items() if var not in common} for each in points]
    return [substitute(root, each) for each in rest for root in roots]


def substitutions(roots: Iterable[Expr], values: Values) -> dict[Expr, Expr]:
    """What each expression that uses these variables becomes."""

    def changing(node: Expr) -> list[Expr]:
        if isinstance(node, Pick) and (index := node.at[0].substitute(values)).is_constant:
            return [node.args[index.const]]
        return [] if node.vars.isdisjoint(values) else list(node.args)

    new: dict[Expr, Expr] = {}
    for node in walk(roots, changing):
        if not node.vars.isdisjoint(values):
            indices = [index.substitute(values) for index in node.indices]
            new[node] = node.rebuild([new.get(arg, arg) for arg in node.args], indices)
    return new


def indices_in(value: Expr) -> list[Affine]:
    """The addresses, conditions and indices that an expression evaluates."""
    return [
        i for node in walk([value]) for i in ((node.address,) if isinstance(node, Load) else node.indices)
    ]


def period(value: Expr, var: Var) -> int:
    """After how many steps of `var` the divisions and remainders in its indices repeat."""
    return math.lcm(*(q.divisor for index in indices_in(value) for q in index.quotients() if var in q.vars))


def cost(*roots: Expr, given: Collection[Expr] = ()) -> float:
    """Roughly how many instructions the expressions take at one point, apart from the `given` parts."""

    def computed(node: Expr) -> Sequence[Expr]:
        if isinstance(node, Reduce) or node in given:
            return ()
        return node.args[:1] if isinstance(node, Repair) else node.args

    return sum(_own_cost(node) for node in walk(roots, computed) if node not in given)


def _own_cost(node: Expr) -> float:
    if isinstance(node, Reduce):
        return node.count * (cost(node.args[0]) + 1)
    if isinstance(node, Apply):
        return 12 if node.name.startswith("math.") and node.name != "math.absf" else 1
    return isinstance(node, Load | Gather)

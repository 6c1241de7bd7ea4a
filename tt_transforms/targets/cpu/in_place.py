"""Having IREE write results straight into the caller's arrays."""

from pathlib import Path

from iree.compiler import ir

from ...frontends.sources import function_in, read_module, write_module
from ...program import Op, Program, Value
from ...program.names import RESHAPES
from ..signature import Signature

_OUTPUT = "iree.abi.output"
_COMPUTING = ("linalg.", "arith.", "math.")
_DESTINATIONS = {"tensor.insert_slice": 1, "iree_linalg_ext.scatter": -1, **dict.fromkeys(RESHAPES, 0)}


def storable_results(program: Program) -> list[int]:
    """The entry's results whose arrays can be made before the call."""
    signature = Signature.of(program)
    values = [(number, program.outputs[number]) for number in signature.visible]
    return [
        number
        for number, value in values
        if value.type.is_tensor and value.type.is_static and value.type.size
    ]


def _can_share_memory(old: Value, new: Value) -> bool:
    """Whether nothing needs the old value but a chain of ops that each replace a part of it.

    IREE does not know that the two share memory, and a kernel may compute a point twice. So any other reader
    might find the new value there.
    """
    while old is not new:
        users = [user for user in old.users if user.name != "tensor.dim" and not _peeks(user, new)]
        if len(users) != 1 or users[0].name not in _DESTINATIONS:
            return not users
        if users[0].operands.count(old) > 1 or users[0].operands[_DESTINATIONS[users[0].name]] is not old:
            return False
        old = users[0].results[0]
    return True


def _peeks(op: Op, new: Value) -> bool:
    """Whether it takes a part for some other result to be computed from. IREE then does that first."""
    if op.name != "tensor.extract_slice":
        return False
    reached, pending = {op}, [op]
    while pending:
        later = {user for result in pending.pop().results for user in result.users} - reached
        reached |= later
        pending += later
    return new.producer not in reached and all(
        user.name.startswith(_COMPUTING) for user in op.results[0].users
    )


def write_in_place(program: Program, stored: list[int], file: Path) -> Path:
    """The program with updated arguments as their results' homes, and a new argument for each `stored`.

    Where that is not safe, the call copies the result into the argument afterwards.
    """
    module, signature = read_module(program.source), Signature.of(program)
    function = function_in(module, signature.name)
    block, results = function.regions[0].blocks[0], function.attributes["function_type"].value.results
    homes = {
        argument: result
        for result, argument in signature.updates
        if _can_share_memory(program.inputs[argument], program.outputs[result])
    }
    with module.context:
        for result in stored:
            homes[block.add_argument(results[result], function.location).arg_number] = result
        types = [argument.type for argument in block.arguments]
        attributes: list[dict[str, ir.Attribute]] = [{} for _ in types]
        for mine, had in zip(attributes, program.entry.attributes.get("arg_attrs", ())):
            mine |= {each.name: ir.Attribute.parse(str(each.attr)) for each in had}
        for argument, result in homes.items():
            attributes[argument][_OUTPUT] = ir.IntegerAttr.get(ir.IndexType.get(), result)
        function.attributes["function_type"] = ir.TypeAttr.get(ir.FunctionType.get(types, results))
        function.attributes["arg_attrs"] = ir.ArrayAttr.get(list(map(ir.DictAttr.get, attributes)))
    return write_module(module, file)

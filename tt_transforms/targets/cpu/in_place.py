"""Having IREE write results straight into the caller's arrays."""

from pathlib import Path

from iree.compiler import ir

from ...frontends.sources import function_in, read_module, write_module
from ...program import Program
from ..signature import Signature

_OUTPUT = "iree.abi.output"


def storable_results(program: Program) -> list[int]:
    """The entry's results whose arrays can be made before the call."""
    signature = Signature.of(program)
    values = [(number, program.outputs[number]) for number in signature.visible]
    return [
        number
        for number, value in values
        if value.type.is_tensor and value.type.is_static and value.type.size
    ]


def write_in_place(program: Program, stored: list[int], file: Path) -> Path:
    """The program with each updated argument as its result's home, and a new argument for each `stored`."""
    module, signature = read_module(program.source), Signature.of(program)
    function = function_in(module, signature.name)
    block, results = function.regions[0].blocks[0], function.attributes["function_type"].value.results
    homes = {argument: result for result, argument in signature.updates}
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

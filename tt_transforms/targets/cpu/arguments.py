"""Keeping a module that stock iree-compile builds from writing into its caller's arrays.

IREE writes into an argument whose one user takes it as a destination. A second user makes it copy first.
"""

from iree.compiler import ir
from iree.compiler.dialects import util

from ...program import Op, Program, Value
from ...program.interface import UPDATES
from ...scheduling import Script
from ...scheduling.emission import dialect
from ...scheduling.model.graph import VIEWS

_READERS = ("tensor.dim", "tensor.extract", "tensor.pad", "tensor.concat", "util.return", "func.return")


def keep_arguments(script: Script, program: Program) -> None:
    arguments = (each for function in program.public_functions for each in _not_updated(function))
    for type_ in dict.fromkeys(x.ir.type for x in arguments if x.type.is_tensor and _may_be_written(x)):
        name = script.symbol_name("tt.keep")
        with script.function(name, [type_], []) as argument:
            ir.Operation.create("util.optimization_barrier", [type_], argument)
            util.ReturnOp([])
        imports = dialect.match(script.module, "hal.tensor.import", filter_result_type=type_)
        with dialect.each(imports) as op, dialect.attempt(op):
            # An argument that is given up to the module may be written.
            dialect.require(dialect.count(dialect.match(op, attributes={"consume": None})), 0)
            script.call(name, [dialect.result(op, 0)], [], after=op)


def _not_updated(function: Op) -> list[Value]:
    results = function.attributes.get("res_attrs", ())
    updated = {each[UPDATES].value for each in results if UPDATES in each}
    return [x for number, x in enumerate(function.arguments) if number not in updated]


def _may_be_written(argument: Value) -> bool:
    pending = [argument]
    while pending:
        value = pending.pop()
        for user in value.users:
            if user.name in VIEWS:
                pending += user.results
            elif value in user.structured.inits if user.structured else user.name not in _READERS:
                return True
    return False

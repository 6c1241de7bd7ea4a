import numpy as np
import pytest
from iree.compiler import ir

import tt_transforms as tt
from tt_transforms.program.interface import declare_checks, declare_types

MESSAGE = 'a "byte" is over 200\n'
DOUBLE = """
func.func @main(%x: tensor<4xi8>) -> (tensor<4xi8>, tensor<4xi1>) {
  %most = arith.constant dense<200> : tensor<4xi8>
  %bad = arith.cmpi ugt, %x, %most : tensor<4xi8>
  %y = arith.addi %x, %x : tensor<4xi8>
  return %y, %bad : tensor<4xi8>, tensor<4xi1>
}"""


def declared(arguments=(np.uint8,), checks=(MESSAGE,)):
    module = ir.Module.parse(DOUBLE, ir.Context())
    function = module.body.operations[0].operation
    declare_types(function, arguments, [np.uint8])
    declare_checks(function, checks)
    return str(module)


ROUTES = {
    "compile": tt.compile,
    "attached": lambda text: tt.compile(tt.attach(text)),
    "evaluate": lambda text: lambda x: tt.evaluate(text, x)[0],
    "run": lambda text: lambda x: tt.run(text, inputs=[x]).outputs[0],
}


@pytest.mark.filterwarnings("ignore:.*changes nothing")
@pytest.mark.parametrize("route", ROUTES)
def test_signs_and_checks_hold_on_every_route(route):
    call = ROUTES[route](declared())
    np.testing.assert_array_equal(call(np.uint8([1, 2, 100, 200])), np.uint8([2, 4, 200, 144]), strict=True)
    with pytest.raises(tt.CheckError, match=MESSAGE):
        call(np.uint8([1, 2, 3, 201]))
    with pytest.raises(tt.UsageError, match="holds int8"):
        call(np.int8([1, 2, 3, 4]))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (declared([np.uint16]), "a 4xi8, as ui16"),
        (declared([None, np.uint8]), "tt.argument.1"),
        (declared(checks="abc"), "more checks than"),
        (declared().replace("tt.check.0", "tt.check.x"), "<number>"),
    ],
    ids=range(4),
)
def test_a_declaration_that_does_not_fit_is_refused(text, words):
    with pytest.raises(tt.PayloadError, match=words):
        tt.evaluate(text, np.uint8([1, 2, 3, 4]))


@pytest.mark.parametrize(("own", "other"), [(np.int8, np.uint8), (np.uint32, np.int32)])
def test_a_traced_function_takes_only_its_own_sign(own, other):
    program = tt.trace(lambda x: x.astype(np.float32), np.zeros(2, own))
    with pytest.raises(tt.UsageError, match=f"holds {np.dtype(other)}"):
        tt.evaluate(program, np.zeros(2, other))


@pytest.mark.parametrize(
    ("type_", "op", "own", "other"),
    [
        ("tensor<2xi8>", "stablehlo.add %x, %x : tensor<2xi8>", np.int8, np.uint8),
        ("!torch.vtensor<[2],ui8>", "torch.aten.mul.Tensor %x, %x : {0}, {0} -> {0}", np.uint8, np.int8),
    ],
)
def test_a_dialect_with_signs_keeps_them(type_, op, own, other):
    program = tt.load(
        f"func.func @main(%x: {type_}) -> {type_} {{\n%y = {op.format(type_)}\nreturn %y : {type_} }}"
    )
    assert tt.evaluate(program, np.zeros(2, own))[0].dtype == own
    with pytest.raises(tt.UsageError, match="holds"):
        tt.evaluate(program, np.zeros(2, other))

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.experimental.xla_metadata import set_xla_metadata

from tt_transforms.errors import PayloadError
from tt_transforms.frontends import load
from tt_transforms.program import Kind


def layer(unused, x, w):
    with jax.named_scope("dense"):
        with set_xla_metadata(role="product"):
            y = x @ w
        with jax.named_scope("squash"):
            y = jnp.tanh(y)
    return jax.nn.relu(y - 0.5)


def tags(program):
    return [op.tags for op in program.ops if op.kind not in (Kind.FILL, Kind.OTHER)]


@pytest.mark.parametrize(
    "form",
    [
        lambda arrays: (layer, *arrays),
        lambda arrays: (jax.jit(layer), *(jax.ShapeDtypeStruct(a.shape, a.dtype) for a in arrays)),
        lambda arrays: (lambda *each: layer(*each), *arrays),
        lambda arrays: (jax.export.export(jax.jit(layer))(*arrays),),
        lambda arrays: (jax.export.export(jax.jit(layer))(*arrays).serialize(),),
        lambda arrays: (jax.jit(layer, keep_unused=True).lower(*arrays),),
        lambda arrays: (jax.jit(layer, keep_unused=True).lower(*arrays).as_text(debug_info=True),),
    ],
    ids=["function", "jitted", "indirect", "exported", "artifact", "lowered", "text"],
)
def test_each_form_keeps_arguments_tags_and_lines(form, check, normal):
    arrays = normal((2,), (4, 5), (5, 3))
    program = load(*form(arrays))
    check(program, arrays, layer(*arrays))
    product, epilogue = tags(program)
    assert product == {"dense": True, "role": "product"}
    assert set(epilogue) == {"dense", "squash", "dense/squash"}
    assert str(program.ops[1].location) == f"{__file__}:{layer.__code__.co_firstlineno + 3}"


def test_a_portable_artifact(check, normal):
    arrays = normal((4,))
    check(load(jax.export.export(jax.jit(jnp.sin))(*arrays).mlir_module_serialized), arrays, np.sin(*arrays))


def test_complex_constants_pass_through(check):
    x = np.ones(3, np.float32)
    check(load(lambda x: jnp.abs(x * np.array([1j, 2, 3 + 4j])), x), [x], [x * [1, 2, 5]], compiled=True)


def test_a_symbolic_batch_is_dynamic(check, normal):
    arrays = normal((2,), (7, 5), (5, 3))
    batch = jax.ShapeDtypeStruct(jax.export.symbolic_shape("b, 5"), np.float32)
    program = load(layer, arrays[0], batch, arrays[2])
    assert program.inputs[1].type.shape == (None, 5)
    check(program, arrays, layer(*arrays), compiled=True)


def test_scopes_survive_differentiation(normal):
    program = load(
        jax.grad(lambda w, x: jax.vmap(layer, (None, 0, None))(0, x, w).sum()), *normal((5, 3), (2, 4, 5))
    )
    assert all(op.tags["dense"] for op in program.ops if op.kind == Kind.CONTRACTION)


def test_a_fault_in_the_function_names_its_line(normal):
    def branches(x):
        return jnp.abs(x) if x[0] > 0 else x

    with pytest.raises(PayloadError, match="JAX cannot export branches") as refusal:
        load(branches, *normal((3,)))
    assert refusal.value.at.line == branches.__code__.co_firstlineno + 1


def test_an_op_that_iree_lacks_names_its_line(normal):
    def factor(x):
        return jnp.linalg.qr(x)

    with pytest.raises(PayloadError, match="custom_call") as refusal:
        load(factor, *normal((3, 3)))
    assert refusal.value.at.line == factor.__code__.co_firstlineno + 1


def test_a_damaged_artifact(normal):
    artifact = jax.export.export(jax.jit(jnp.sin))(*normal((4,))).serialize()
    with pytest.raises(PayloadError, match=r"as a jax\.export artifact"):
        load(artifact[:-300])

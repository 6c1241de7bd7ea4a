import numpy as np
import pytest

from tt_transforms.program.combiners import COMBINERS, identity
from tt_transforms.program.types import DTYPES

UFUNCS = {
    **{"addf": np.add, "mulf": np.multiply, "maximumf": np.maximum, "minimumf": np.minimum},
    **{"maxnumf": np.fmax, "minnumf": np.fmin, "addi": np.add, "muli": np.multiply},
    **{"maxsi": np.maximum, "minsi": np.minimum, "maxui": np.maximum, "minui": np.minimum},
    **{"andi": np.bitwise_and, "ori": np.bitwise_or, "xori": np.bitwise_xor},
}


@pytest.mark.parametrize("combiner", sorted(COMBINERS))
def test_an_identity_changes_no_value(combiner):
    is_float = combiner.endswith("f")
    element = "f32" if is_float else "i8"
    values = [-np.inf, -2, 0, 3, np.inf, np.nan] if is_float else range(-128, 128)
    x, neutral = (np.array(each, DTYPES[element]) for each in (values, identity(combiner, element)))
    if combiner.endswith("ui"):
        x, neutral = x.view(np.uint8), neutral.view(np.uint8)
    np.testing.assert_array_equal(UFUNCS[combiner.removeprefix("arith.")](x, neutral), x)

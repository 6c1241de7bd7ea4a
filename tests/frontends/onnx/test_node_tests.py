"""ONNX's own node tests: each gives the expected values, or is refused by the name of its op."""

import random
from collections import Counter

import pytest

import tt_transforms as tt
from tests.frontends.onnx.cases import compiled_faults, imported, node_cases

BATCH = 40
REFUSED = {
    "Adagrad": 2,
    "Adam": 2,
    "ArrayFeatureExtractor": 1,
    "AveragePool": 1,
    "Bernoulli": 3,
    "Binarizer": 1,
    "DequantizePacked": 5,
    "Dropout": 4,
    "ImageDecoder": 9,
    "MelWeightMatrix": 1,
    "Momentum": 3,
    "Scan": 1,
    "TfIdfVectorizer": 7,
    "TreeEnsemble": 2,
}
"""At most this many tests of each op."""


def accepted(cases):
    """The cases that import, each with its program."""
    found, refused = [], Counter()
    for case in cases:
        try:
            found.append((case, imported(case.model)))
        except tt.PayloadError as refusal:
            assert f"onnx.{case.op} " in str(refusal)
            assert "malformed" not in str(refusal)
            refused[case.op] += 1
    assert not refused - Counter(REFUSED)
    return found


def sample(per_op, seed):
    cases, seen = random.Random(seed).sample(node_cases(), len(node_cases())), Counter()
    return [case for case in cases if seen.update([case.op]) or seen[case.op] <= per_op]


def test_one_of_each_op_as_imported():
    faults = {
        case.name: case.fault_in(tt.evaluate(program, *case.inputs))
        for case, program in accepted(sample(1, 0))
    }
    assert len(faults) > 180
    assert not {name: fault for name, fault in faults.items() if fault}


def test_a_sample_compiled():
    assert not compiled_faults([case for case, _ in accepted(sample(1, 1)[:30])])


@pytest.mark.slow
def test_all_compiled():
    cases, faults = [case for case, _ in accepted(node_cases())], {}
    for start in range(0, len(cases), BATCH):
        faults |= compiled_faults(cases[start : start + BATCH])
    print(f"{len(cases) - len(faults)} right, {len(node_cases()) - len(cases)} refused")
    assert not faults

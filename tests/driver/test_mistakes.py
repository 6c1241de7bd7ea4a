import sys
import tempfile

import numpy as np
import pytest

import tt_transforms as tt


@pytest.fixture(scope="module")
def program(small_blur):
    return tt.load(small_blur)


def first(s):
    return s.match(attr="separable_blur")[0]


@pytest.mark.parametrize(
    ("schedule", "words"),
    [
        (lambda s: first(s).tiel(4), "OpHandle has no 'tiel'.*choices: tile"),
        (lambda s: s.match(tt.convolutoin), "has no 'convolutoin'.*choices: convolution"),
        (lambda s: s.match(tt.convolution).tile(4), "`tile` is a step on one op: loop over the matches"),
        (lambda s: first(s).tile(4, paralel=True), r"'paralel'.*choices: tile\(sizes, \*, parallel=False"),
        (lambda s: 1 / 0, "the schedule raised ZeroDivisionError"),
        (lambda s: sys.exit(0), "the schedule raised SystemExit"),
        (lambda s: tt.recipes.separable_blur(s, tile=(-1, 4)), "not -1"),
    ],
)
def test_a_slip_in_a_schedule_gets_words_and_its_own_line(program, schedule, words):
    with pytest.raises(tt.ScheduleError, match=f"(?s){words}") as caught:
        tt.emit(schedule, program)
    assert (caught.value.at.file, caught.value.at.line) == (__file__, schedule.__code__.co_firstlineno)


def flagged(s, fuse=True):
    pass


@pytest.mark.parametrize(
    ("schedule", "knobs", "words"),
    [
        (flagged, {"fuse": "no"}, "fuse of flagged is true or false, not 'no'"),
        ("separable_blur", {"sliding": "off"}, "is true or false"),
        ("separable_blur", {"tile": "32x32"}, "takes whole numbers, not '32x32'"),
        ("separable_blur", {"tile": (1.5, 2)}, "takes whole numbers"),
        ("separable_blur", "tile=4", "knobs must be a dictionary"),
    ],
)
def test_a_knob_of_the_wrong_kind_is_wrong_usage(schedule, knobs, words):
    with pytest.raises(tt.UsageError, match=words):
        tt.emit(schedule, knobs=knobs)


@pytest.mark.parametrize(
    ("function", "options", "words"),
    [
        ("compile", {"flags": None}, "flags must be a list"),
        ("compile", {"examples": np.ones((2, 2))}, "examples must be a list"),
        ("compile", {"target": "n150", "device": "0"}, "device must be a whole number"),
        ("run", {"outputs": "result.npy"}, "outputs must be a list"),
        ("run", {"seed": -1}, "seed must be a whole number"),
        ("run", {"inputs": np.ones((2, 2))}, "inputs must be a list"),
        ("tune", {"values": [1]}, "values must be a dictionary"),
    ],
)
def test_an_option_of_the_wrong_kind_is_wrong_usage(program, function, options, words):
    with pytest.raises(tt.UsageError, match=words):
        getattr(tt, function)(program, "separable_blur", **options)


def test_swapped_arguments_are_named(small_blur):
    with pytest.raises(tt.ScheduleError, match="it is a payload, given as the schedule"):
        tt.emit(small_blur, "auto")


def test_a_function_needs_its_examples():
    with pytest.raises(tt.PayloadError, match="give one example for each argument"):
        tt.load(lambda x: x + 1)


def test_what_follows_a_schedule_is_a_function():
    assert tt.recipes.auto.then(flagged).knobs == {"fuse": True}
    with pytest.raises(tt.UsageError, match="a schedule is a function"):
        tt.recipes.auto.then("auto")


def test_the_temporary_folder_may_have_any_name(tmp_path, monkeypatch):
    folder = tmp_path / """it's "odd" }{ @a,b=c"""
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    x = np.arange(4, dtype=np.float32)
    np.testing.assert_array_equal(tt.compile(lambda x: x + 1, examples=[x])(x), x + 1)


def test_emit_refuses_a_block_that_overflows_l1():
    large = np.empty((1024, 1024), np.float32)
    with pytest.raises(tt.ScheduleError, match="bytes of L1"):
        tt.emit(
            lambda s: s.match(tt.contraction).one().tile(512, parallel=True),
            tt.trace(np.matmul, large, large),
            "n150",
        )


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_an_infinite_input_gives_no_warning():
    x = np.array([1, np.inf], np.float32)
    np.testing.assert_array_equal(tt.run(lambda x: x + 1, inputs=[x]).outputs, [x + 1])

import pytest

import tt_transforms as tt
from tt_transforms.driver import RawScript, parse_knobs, resolve_schedule
from tt_transforms.errors import Location
from tt_transforms.toolchain import iree_opt

ONE = """import tt_transforms as tt
from tt_transforms.recipes import separable_blur

@tt.schedule
def wide(s, rows=8):
    separable_blur(s, tile=(rows, 64))
"""
TWO = ONE + "\n@tt.schedule\ndef narrow(s):\n    pass\n\ndef plain(s, size=3):\n    pass\n"


@pytest.fixture
def write(tmp_path):
    def to_file(content, name="my: schedule é.PY"):
        file = tmp_path / name
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(file)

    return to_file


@pytest.mark.parametrize("content", [ONE, "\ufeff" + ONE.replace("\n", "\r\n")])
def test_a_file_gives_its_own_schedule_and_not_those_it_imports(write, content):
    schedule = resolve_schedule(write(content), {"rows": 4})
    assert (schedule.name, schedule.knobs) == ("wide", {"rows": 4})


def test_one_of_several_must_be_named(write):
    file = write(TWO)
    with pytest.raises(tt.UsageError, match="several schedules") as caught:
        resolve_schedule(file)
    assert caught.value.choices == (f"{file}:wide", f"{file}:narrow")
    assert resolve_schedule(f"{file}:narrow").name == "narrow"
    assert resolve_schedule(f"{file}:plain").knobs == {"size": 3}
    with pytest.raises(tt.UsageError, match="no schedule named 'absent'"):
        resolve_schedule(f"{file}:absent")


def test_a_file_imports_its_neighbours(write):
    write("ROWS = 5", "neighbour_of_a_schedule.py")
    content = "from neighbour_of_a_schedule import ROWS\n" + ONE.replace("=8", "=ROWS")
    assert resolve_schedule(write(content)).knobs == {"rows": 5}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("\n\ndef broken(:", "is not valid Python"),
        ("\n\n1 / 0", "ZeroDivisionError"),
        ("\n\nimport no_such_module", "No module named 'no_such_module'"),
        ("\n\nraise SystemExit(0)", "SystemExit"),
    ],
)
def test_a_fault_in_the_file_names_its_line(write, content, words):
    file = write(content)
    with pytest.raises(tt.ScheduleError, match=words) as caught:
        resolve_schedule(file)
    assert caught.value.at == Location(file, 3)


@pytest.mark.parametrize(
    ("content", "name", "words"),
    [
        ("", "empty.py", "has no schedule"),
        (ONE.encode("utf-16"), "wide.py", "is not valid Python"),
        ("module {}", "hollow.mlir", "has no transform.named_sequence @__transform_main"),
        ("module {", "cut.mlir", "cut.mlir:1: expected operation"),
    ],
)
def test_a_file_that_is_no_schedule_is_refused(write, content, name, words):
    with pytest.raises(tt.ScheduleError, match=words):
        resolve_schedule(write(content, name))


def test_a_script_is_read_however_it_was_saved(write, traps):
    text = (traps / "forall_parallel" / "schedule.mlir").read_text()
    bytecode = iree_opt(text.encode(), ["--emit-bytecode"])
    for spec in (text, write("\ufeff" + text.replace("\n", "\r\n"), "a.mlir"), write(bytecode, "b")):
        script = resolve_schedule(spec)
        assert isinstance(script, RawScript)
        assert "tile_sizes [4, 7]" in script.text
    with pytest.raises(tt.UsageError, match="has no knob 'tile'"):
        resolve_schedule(text, {"tile": 4})


def test_an_unknown_name_lists_the_built_in_ones():
    with pytest.raises(tt.UsageError, match=r"choices: .*separable_blur"):
        resolve_schedule("seperable_blur")


def test_knobs_are_literals_or_words():
    settings = [
        "tile=64,32",
        "n = 4",
        "fast=true",
        "tail=peel",
        "order=m,n",
        "sizes={'m': 2}",
        "code=open('x')",
    ]
    assert parse_knobs(settings) == {
        "tile": (64, 32),
        "n": 4,
        "fast": True,
        "tail": "peel",
        "order": ("m", "n"),
        "sizes": {"m": 2},
        "code": "open('x')",
    }

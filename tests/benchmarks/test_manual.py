import pytest

import tt_transforms as tt
from benchmarks import manual, tables


def outcome(name, kept_aside=False, failures=(), **seconds):
    entries = {who.replace("stock", "iree-default"): {"median": s, "least": s} for who, s in seconds.items()}
    race = {"entries": entries, "failures": list(failures), "limit": 0.001, "bound": "FMA"}
    facts = {"name": name, "family": "rows", "about": "", "kept_aside": kept_aside}
    return {**facts, "costs": {}, "failures": [], "races": {"1": race}}


RESULTS = {
    "command": "python -m benchmarks",
    "processor": "a processor",
    "versions": {},
    "baselines": {"1": {"peak_flops": 1e11}},
    "outcomes": [
        outcome("won", tt_transforms=0.002, stock=0.032, iree=0.032, xla=0.02, onnxruntime=0.016),
        outcome("lost", kept_aside=True, tt_transforms=0.004, stock=0.016, iree=0.008, xla=0.002),
        outcome("broken", failures=["tt_transforms (auto): result 0 is off"], xla=0.002),
    ],
}


def row(text, first):
    [line] = [line for line in text.splitlines() if line.startswith(f"| {first} ")]
    return [cell.strip() for cell in line.split("|")[2:-1]]


def test_ratios_are_against_the_fastest_peer_and_losses_and_failures_show():
    text = tables.markdown(RESULTS, "median")
    assert row(text, "won") == [
        "2.00",
        "32.0",
        "32.0",
        "20.0",
        "-",
        "16.0",
        "onnxruntime",
        "8.00x",
        "50% FMA",
    ]
    assert row(text, "lost †")[-3:] == ["xla", "0.50x", "25% FMA"]
    assert row(text, "rows") == ["1", "2 of 3", "2.00x", "2.00x", "0.50x", "0.50x", "2.24x", "8.00x"]
    assert "- broken: tt_transforms (auto): result 0 is off" in text


def test_only_what_is_between_the_markers_changes(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("above\n<!-- results: begin -->\nstale\n<!-- results: end -->\nbelow\n")
    manual.update(RESULTS, "median", page)
    text = page.read_text()
    assert text.startswith("above\n") and text.endswith("-->\nbelow\n")
    assert "stale" not in text and "8.00x" in text
    assert "lost †" in page.with_suffix(".svg").read_text()


def test_a_page_with_no_markers_is_left_alone(tmp_path):
    (page := tmp_path / "page.md").write_text("notes")
    with pytest.raises(tt.Error, match="has no lines"):
        manual.update(RESULTS, "median", page)
    assert page.read_text() == "notes"

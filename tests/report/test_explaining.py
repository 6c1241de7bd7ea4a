import json

import numpy as np
import pytest

import tt_transforms as tt

F32 = 4


def zeros(*shapes):
    return [np.zeros(shape, np.float32) for shape in shapes]


def dense_program(m=64, k=48, n=96):
    return tt.trace(lambda a, b: np.maximum(a @ b, 0), *zeros((m, k), (k, n)))


def test_the_blur_is_two_groups_with_named_loops(blur_report):
    first, second = blur_report.groups
    assert (first.ops, second.ops, blur_report.matched) == ((1, 3), (5, 7), (1, 3, 5, 7))
    assert first.loops == (
        "for y in 3 x 8 parallel",
        "  for x in 3 x 8 parallel",
        "    #1 convolution (y=10, x=8, kx=3)",
        "    #3 convolution (y=8, x=8, ky=3)",
    )
    assert [match.ops for match in blur_report.matches] == [(1, 5)]
    (apart,) = blur_report.unfused
    assert (apart.op, apart.consumer) == (3, 5)
    assert "no step fuses them" in apart.reason


def test_halos_and_recomputation_count_the_short_last_tile(blur_report):
    image, across, down = blur_report.groups[0].stages
    assert (image.tile, image.halo) == ((1, 10, 10, 1), (0, 2, 2, 0))
    assert (across.tile, across.halo) == ((1, 10, 8, 1), (0, 2, 0, 0))
    assert across.recomputation == pytest.approx((10 + 10 + 6) / 22, abs=1e-3)
    assert (down.halo, down.recomputation) == ((0, 0, 0, 0), 1)


def test_traffic_is_what_passes_between_dispatches(blur_report):
    sizes = [F32 * rows * columns for rows, columns in [(22, 26), (22, 24), (20, 24), (20, 20), (16, 20)]]
    assert (blur_report.dispatches.before, blur_report.dispatches.after) == (4, 2)
    assert blur_report.bytes_moved.before == sum(sizes) + sum(sizes[1:-1])
    # Whether the few taps are operands or constants inside the dispatch is IREE's choice.
    assert 0 <= blur_report.bytes_moved.after - (sizes[0] + 2 * sizes[2] + sizes[4]) <= F32 * 16


@pytest.mark.parametrize("seed", range(4))
def test_recomputation_of_random_stencil_chains(seed):
    rows, first, second, tile = map(int, np.random.default_rng(seed).integers([20, 1, 1, 2], [40, 5, 5, 9]))

    def chain(x):
        t = np.exp(x[:-first] * x[first:])
        return t[:-second] + t[second:]

    def fuse(s):
        producer, consumer = s.match(tt.elementwise)
        producer.compute_at(consumer.tile({"y": tile}, parallel=True))

    (group,) = tt.explain(tt.trace(chain, *zeros((rows, 8))), fuse, portable=True).groups
    (middle,) = (stage for stage in group.stages[:-1] if "elementwise" in stage.label)
    assert (middle.tile, middle.halo) == ((tile + second, 8), (second, 0))
    # The producer runs once for each of its two slices, and the shifted one starts where the other does.
    out = rows - first - second
    computed = 2 * out + second * -(-out // tile)
    assert middle.recomputation == pytest.approx(computed / (rows - first), abs=1e-3)


def test_a_producer_under_an_unrelated_loop_is_repeated_for_every_trip():
    def fuse(s):
        (mm,) = s.match(tt.contraction)
        mm.producer(tt.elementwise).compute_at(mm.tile({"m": 16, "n": 32}, parallel=True))
        mm.tile({"k": 16})

    (group,) = tt.explain(
        tt.trace(lambda a, b: np.exp(a) @ b, *zeros((64, 48), (48, 96))), fuse, portable=True
    ).groups
    assert [stage.recomputation for stage in group.stages] == [3, 1]
    assert [line.strip() for line in group.loops if "for" in line] == [
        "for m in 4 x 16 parallel",
        "for n in 3 x 32 parallel",
        "for k in 3 x 16",
    ]


def test_a_padded_op_is_still_itself_and_its_padding_is_work():
    def padded(s):
        (mm,) = s.match(tt.contraction)
        mm.pad({"k": 32}).tile({"m": 32}, parallel=True)

    report = tt.explain(dense_program(), padded, portable=True)
    (group,) = report.groups
    assert report.ops[group.ops[0]].kind == "contraction"
    assert group.stages[-1].recomputation == pytest.approx(64 / 48, abs=1e-3)
    assert [report.ops[each.op].kind for each in report.unfused] == ["elementwise"]


def test_an_epilogue_takes_the_names_of_its_convolution():
    def fuse(s):
        for conv in s.match(tt.convolution):
            conv.compute_at(conv.consumer().tile([0, 8, 4, 16], parallel=True))

    report = tt.explain("workloads/resnet_block.mlir", fuse, portable=True)
    assert [line.split()[1] for line in report.groups[0].loops[:3]] == ["y", "x", "f"]
    assert report.groups[0].loops[-1].endswith("(y=8, x=4, f=16)")


def test_reasons_name_other_readers_and_heavy_reuse():
    def network(x, w):
        shared = np.exp(x) @ w
        return (shared @ w) @ w, shared @ w.T

    def each_alone(s):
        for mm in s.match(tt.contraction):
            mm.tile({"m": 32}, parallel=True)

    reasons = " ".join(
        e.reason for e in tt.explain(tt.trace(network, *zeros((64, 64), (64, 64))), each_alone).unfused
    )
    for words in ("no step puts it in a loop", "also reads it", "reads each element about 64 times"):
        assert words in reasons


def test_with_no_schedule_the_starter_makes_the_same_script(small_blur, tmp_path):
    report = tt.explain(small_blur)
    assert report.tags == {"separable_blur": [1, 5]}
    assert [group.ops for group in report.groups] == [(1, 3, 5, 7)]
    assert report.groups[0].stages[0].halo == (0, 6, 6, 0)
    (tmp_path / "start.py").write_text(report.starter)
    scripts = [tt.emit(each, small_blur).splitlines() for each in (tmp_path / "start.py", "auto")]
    starter, auto = ([line for line in lines if not line.lstrip().startswith("//")] for lines in scripts)
    assert starter == auto
    assert report.starter.strip() in str(report)


def test_dispatch_counts_are_those_of_the_compiled_module():
    program = dense_program()
    assert tt.explain(program).dispatches.after == tt.compile(program).dispatches


def test_a_raw_script_is_read_from_what_it_made(small_blur, blur, blur_report):
    by_hand = tt.explain(small_blur, small_blur.with_name("schedule.mlir"))
    assert by_hand.groups == blur_report.groups
    assert by_hand.starter is None and "did not check" in by_hand.notes[0]

    emitted = tt.explain(small_blur, tt.emit(blur))
    assert [group.ops for group in emitted.groups] == [(1, 3), (5, 7)]
    assert emitted.groups[0].loops[:2] == blur_report.groups[0].loops[:2]
    assert emitted.dispatches == blur_report.dispatches


def test_a_script_of_generated_kernels_is_a_group():
    program = dense_program()
    report = tt.explain(program, tt.emit("auto", program))
    assert [report.ops[n].kind for n in report.groups[0].ops] == ["contraction", "elementwise"]


def test_dynamic_sizes_are_flagged():
    def rows(s):
        for mm in s.match(tt.contraction):
            mm.tile({"m": 8}, parallel=True)

    report = tt.explain("workloads/dyn_dense_relu.mlir", rows, portable=True)
    assert report.groups[0].loops[0] == "for m in ? x 8 parallel"
    assert any("dynamic" in note for note in report.notes)


def test_tensix_figures_are_those_of_the_run(tensix_report):
    run = tt.run("workloads/matmul_odd.mlir", target="n150").fields()
    (group,), (kernel,) = tensix_report.groups, run["kernels"]
    assert (group.kernel.l1_bytes, list(group.kernel.grid)) == (kernel["l1_bytes"], kernel["grid"])
    assert tensix_report.estimated_us == run["estimated_us"]
    assert tensix_report.bytes_moved.after == run["dram_bytes"]
    blocks = np.prod(-(-np.array([250, 127]) // kernel["block"]))
    assert np.sum(group.kernel.blocks) == blocks
    assert "not measured" in str(tensix_report)


def test_fields_are_versioned_json(blur_report):
    fields = json.loads(json.dumps(blur_report.fields()))
    assert fields["format_version"] == 1
    assert fields["dispatches"] == {"before": 4, "after": 2}
    assert fields["groups"][1]["stages"][1]["halo"] == [0, 4, 0, 0]


def test_the_program_is_left_as_it_was():
    program = dense_program()
    before = program.module.operation.get_asm(enable_debug_info=True)
    tt.explain(program)
    assert program.module.operation.get_asm(enable_debug_info=True) == before


def test_a_stencil_of_slices_is_told_by_the_ops_that_compute():
    def blur(x):
        across = tt.tag(x[:, :-2] + x[:, 1:-1] + x[:, 2:], "across")
        return across[:-2] + across[1:-1] + across[2:]

    report = tt.explain(tt.trace(blur, *zeros((34, 66))))
    assert report.groups[0].unfused_bytes == F32 * (34 * 66 + 2 * 34 * 64 + 32 * 64)
    assert "slice" not in str(report)


def test_the_starter_for_tensix_names_a_fused_reshape(tmp_path):
    program = tt.trace(lambda x: x / np.sqrt((x * x).sum(-1, keepdims=True)), *zeros((64, 96)))
    (tmp_path / "start.py").write_text(tt.explain(program, target="n150").starter)
    starter, auto = (tt.explain(program, each, target="n150") for each in (tmp_path / "start.py", "auto"))
    assert len(auto.groups) == 1 and starter.groups == auto.groups

import tt_transforms as tt


def test_the_tagged_blur_is_one_kernel_with_little_traffic():
    fields = tt.run("examples/separable_blur.mlir", "separable_blur", target="n150").fields()
    assert (fields["matches"], fields["host_flop_share"], len(fields["kernels"])) == (True, 0, 1)
    assert fields["dram_bytes"] <= 2 * fields["compulsory_dram_bytes"]


def test_the_knob_sets_the_blocks(small_blur):
    fields = tt.run(small_blur, "separable_blur", knobs={"tile": (8, 12)}, target="n150").fields()
    assert [kernel["block"] for kernel in fields["kernels"]] == [[1, 8, 12, 1]] * 2


def test_a_script_emitted_with_no_payload_makes_kernels_too(small_blur, tmp_path):
    script = tmp_path / "script.mlir"
    script.write_text(tt.emit("separable_blur", target="n150"))
    fields = tt.run(small_blur, script, target="n150").fields()
    assert (fields["matches"], fields["host_flop_share"], len(fields["kernels"])) == (True, 0, 2)

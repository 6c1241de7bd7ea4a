import pytest

from tt_transforms.targets.cpu.flags import flag_value, for_this_machine, with_defaults

CPU, TRIPLE = "--iree-llvmcpu-target-cpu", "--iree-llvmcpu-target-triple"


@pytest.mark.parametrize(
    ("flags", "cpu"),
    [
        ([], "host"),
        ([f"{CPU}=skylake"], "skylake"),
        ([CPU[1:], "skylake"], "skylake"),
        ([f"{TRIPLE}=aarch64-linux-gnu"], "generic"),
        ([f"{CPU}-features=+avx2"], None),
    ],
)
def test_this_cpu_is_the_default_only_if_no_flag_speaks_of_another(flags, cpu):
    assert flag_value(with_defaults(flags), CPU) == cpu


def test_a_backend_of_the_users_is_the_only_one():
    flags = with_defaults(["--iree-hal-target-backends=vmvx"])
    assert [flag for flag in flags if flag.startswith("--iree-hal")] == ["--iree-hal-target-backends=vmvx"]


def test_flags_for_elsewhere_go_with_their_values():
    flags = [TRIPLE, "aarch64", "--iree-opt-level", "O3", "--compile-to=flow"]
    assert for_this_machine(flags) == ("--iree-opt-level", "O3")

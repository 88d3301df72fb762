"""Facts that ops and attributes state for the analyses."""

import pytest

from conversion import MemorySpaceLike, parse, to_text
from dialects import gpu


@pytest.mark.parametrize(
    ("name", "traps"),
    [
        *((name, True) for name in ("divsi", "ceildivsi", "floordivsi", "remsi")),
        *((name, False) for name in ("divui", "ceildivui", "remui")),
    ],
)
def test_only_a_signed_division_may_trap_on_minus_one(name, traps):
    module = parse(f"%c = arith.constant -1 : i32\n%q = arith.{name} %c, %c : i32")
    assert module.walk()[-1].is_speculatable != traps


@pytest.mark.parametrize(("step", "ends"), [(1, True), (2, False)])
def test_a_loop_is_speculatable_if_its_counter_cannot_overflow(step, ends):
    module = parse(f"%c = arith.constant {step} : index\nscf.for %i = %c to %c step %c {{}}")
    (loop,) = (op for op in module.walk() if op.name == "scf.for")
    assert loop.is_speculatable == ends


def test_a_gpu_address_space_says_who_sees_it():
    spaces = [gpu.AddressSpaceAttr(name) for name in ("global", "workgroup", "private")]
    assert all(isinstance(space, MemorySpaceLike) for space in spaces)
    assert [space.is_workgroup_shared for space in spaces] == [False, True, False]
    assert [space.is_thread_private for space in spaces] == [False, False, True]


def test_a_mapping_mask_is_unsigned():
    module = parse("module attributes {demo.mask = #gpu.mask<0xffffffffffffffff>} {}")
    assert f"#gpu.mask<{2**64 - 1}>" in to_text(module)

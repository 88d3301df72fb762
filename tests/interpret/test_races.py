"""Data races: between the iterations of parallel loops, and with pending DMA transfers."""

import pytest

from conversion import Fault, FaultKind, call, parse

PROGRAM = """
!m = memref<4xi32>
!t = tensor<4xi32>
memref.global @g : !m = dense<0>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i32
  %m = memref.alloc() : !m
  %n = memref.alloc() : !m
  %tag = memref.alloc() : !m
  BODY
  return
}"""
LOOPS = {
    "scf.forall": "scf.forall (%i) in (2) { BODY }",
    "scf.parallel": "scf.parallel (%i) = (%c0) to (%c2) step (%c1) { BODY }",
    "affine.parallel": "affine.parallel (%i) = (0) to (2) { BODY }",
    "outer": "scf.forall (%i) in (2) { scf.forall (%unused) in (1) { BODY } }",
    "tiled_loop": """linalg.tiled_loop (%k, %i) = (%c0, %c0) to (%c2, %c2) step (%c1, %c1)
        iterators["reduction", "parallel"] { BODY linalg.yield }""",
}
STORE_OWN = "memref.store %one, %m[%i] : !m"
ADD_TO_FIRST = "memref.atomic_rmw addi %one, %m[%c0] : (i32, !m) -> i32"


def run(body):
    call(parse(PROGRAM.replace("BODY", body)))


def in_loop(body, loop="scf.forall"):
    return LOOPS[loop].replace("BODY", body)


def only_in(iteration, body):
    return f"%is{iteration} = index.cmp eq(%i, %c{iteration}) scf.if %is{iteration} {{ {body} }}"


@pytest.mark.parametrize("loop", LOOPS)
@pytest.mark.parametrize(
    ("read", "message"),
    [
        ("%c0", "iteration 1 of a parallel loop reads an element that iteration 0 writes"),
        ("%c1", "iteration 1 of a parallel loop writes an element that iteration 0 reads"),
    ],
)
def test_a_read_races_with_an_earlier_or_a_later_write(loop, read, message):
    with pytest.raises(Fault, match=f"data race: {message}"):
        run(in_loop(f"memref.load %m[{read}] : !m {STORE_OWN}", loop))


@pytest.mark.parametrize("loop", LOOPS)
def test_iterations_may_update_their_own_elements_and_all_read_another(loop):
    run(in_loop(f"memref.load %m[%i] : !m memref.load %m[%c2] : !m {STORE_OWN}", loop))


@pytest.mark.parametrize(
    "body",
    [
        f"memref.load %m[%c0] : !m {only_in(1, 'memref.store %one, %m[%c0] : !m')}",
        f"memref.copy %m, %n : !m to !m {STORE_OWN}",
        f"vector.load %m[%c0] : !m, vector<2xi32> {STORE_OWN}",
        f"%own = memref.alloca() : !m linalg.add ins(%m, %m : !m, !m) outs(%own : !m) {STORE_OWN}",
        f"{ADD_TO_FIRST} memref.load %m[%c0] : !m",
        only_in(0, STORE_OWN) + only_in(1, ADD_TO_FIRST),
        "memref.load %m[%i] : !m " + only_in(1, "memref.dealloc %m : !m"),
        "%g = memref.get_global @g : !m memref.store %one, %g[%c0] : !m",
    ],
)
def test_any_op_can_race(body):
    with pytest.raises(Fault) as caught:
        run(in_loop(body))
    assert caught.value.kind is FaultKind.RACE


@pytest.mark.parametrize(
    "copy_and_read",
    [
        "%own = memref.alloca() : !m memref.copy %m, %own : !m to !m memref.load %own[AT] : !m",
        "%own = bufferization.clone %m : !m to !m memref.load %own[AT] : !m",
        "%t = bufferization.to_tensor %m : !m to !t tensor.extract %t[AT] : !t",
    ],
)
def test_a_private_copy_races_only_where_it_is_used(copy_and_read):
    def program(index):
        fill = "linalg.fill ins(%one : i32) outs(%m : !m)"
        return fill + in_loop(f"{copy_and_read.replace('AT', index)} {STORE_OWN}")

    run(program("%i"))
    for index in ("%c0", "%c1"):
        with pytest.raises(Fault, match="data race"):
            run(program(index))


def test_views_with_other_element_types_race_on_any_common_byte():
    views = """
    %bytes = memref.alloca() : memref<4xi8>
    %word = memref.view %bytes[%c0][] : memref<4xi8> to memref<i32>"""
    body = only_in(0, "memref.store %one, %word[] : memref<i32>")
    with pytest.raises(Fault, match="data race"):
        run(views + in_loop(body + only_in(1, "memref.load %bytes[%c2] : memref<4xi8>")))


@pytest.mark.parametrize(
    "body",
    [
        in_loop(ADD_TO_FIRST),
        in_loop("%g = memref.get_global @g : !m memref.load %g[%c0] : !m"),
        in_loop(f"""{STORE_OWN} %own = bufferization.clone %m : !m to !m
            memref.store %one, %own[%c0] : !m memref.load %own[%c0] : !m"""),
        in_loop(STORE_OWN) + in_loop("memref.load %m[%c0] : !m"),
        """scf.parallel (%i) = (%c0) to (%c2) step (%c1) init (%m) -> !m {
          scf.reduce(%n : !m) {
          ^bb0(%total: !m, %part: !m):
            linalg.add ins(%total, %part : !m, !m) outs(%total : !m)
            scf.reduce.return %total : !m
          }
        }""",
    ],
    ids=["atomics", "global", "overwritten copy", "two loops", "reduction"],
)
def test_what_is_no_race(body):
    run(body)


START = "memref.dma_start %m[%c0], %n[%c1], %c2, %tag[%c0] : !m, !m, !m "
WAIT = " memref.dma_wait %tag[%c0], %c2 : !m "


@pytest.mark.parametrize(
    ("access", "message"),
    [
        ("memref.store %one, %m[%c1] : !m", "writes memory that a pending transfer reads"),
        ("memref.store %one, %n[%c2] : !m", "writes memory that a pending transfer writes"),
        ("memref.load %n[%c1] : !m", "reads memory that a pending transfer writes"),
        ("memref.store %one, %tag[%c0] : !m", "writes memory that a pending transfer reads"),
        ("memref.dealloc %m : !m", "frees memory that a pending transfer reads"),
        ("memref.dealloc %n : !m", "frees memory that a pending transfer writes"),
        ("memref.dealloc %tag : !m", "frees memory that a pending transfer reads"),
    ],
)
def test_a_transfer_holds_its_buffers_until_its_wait(access, message):
    run(START + WAIT + access)
    with pytest.raises(Fault, match=f"(?s)the program {message}.*the transfer started here"):
        run(START + access + WAIT)


def test_other_elements_are_free_to_use_during_a_transfer():
    stores = "memref.store %one, %m[%c2] : !m memref.store %one, %n[%c0] : !m"
    run(f"{START} memref.load %m[%c0] : !m {stores} {WAIT}")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (START + WAIT + WAIT, "waits for a transfer that was never started"),
        (START + WAIT.replace("[%c0]", "[%c1]"), "waits for a transfer that was never started"),
        (START.replace("%n", "%m"), "overlapping copy"),
        (START.replace("%c2", "%c4").join(["%c4 = index.constant 4 ", ""]), "out of bounds"),
        ("%local = memref.alloca() : !m " + START.replace("%m", "%local"), "frees memory"),
    ],
)
def test_wrong_transfers(body, message):
    with pytest.raises(Fault, match=message):
        run(body)


def test_one_wait_can_cover_several_transfers():
    starts = (START.replace("%n[%c1], %c2", f"%n[%c{i}], %c1") for i in (0, 1))
    run("".join(starts) + WAIT + "memref.dealloc %n : !m")

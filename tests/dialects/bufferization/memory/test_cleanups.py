"""Many buffers that die on many paths get a number of frees that is linear in the input."""

from random import Random

import pytest

import conversion as c
from tests.dialects.bufferization.outcomes import FREE, Outcome, parsed

HEAD = """func.func @f(%given: !m, %x: i32, %stop: index) -> !m {
%c0 = arith.constant 0 : index"""


def new(i):
    return f"""%b{i} = memref.alloc() : !m
    %k{i} = arith.constant {i} : i32
    linalg.fill ins(%k{i} : i32) outs(%b{i} : !m)"""


def use(buffer, i):
    return f"%e{i} = memref.load {buffer}[%c0] : !m\nvector.print %e{i} : i32"


def leave(i, target):
    """Goes to `target` if this is the step to stop at."""
    return f"""%i{i} = arith.constant {i} : index
    %p{i} = arith.cmpi eq, %stop, %i{i} : index
    cf.cond_br %p{i}, {target}, ^next{i}"""


def early_exits(n):
    yield from map(new, range(n))
    for i in range(n):
        yield f"{leave(i, '^exit')}\n^next{i}:\n{use(f'%b{i}', i)}"
    yield "cf.br ^exit\n^exit:\nreturn %given : !m"


def early_returns(n):
    for i in range(n):
        yield f"{new(i)}\n{leave(i, f'^exit{i}')}\n^exit{i}:\nreturn %b{i // 2} : !m\n^next{i}:"
    yield from (use(f"%b{i}", i) for i in range(n))
    yield "return %given : !m"


def restarts(n):
    yield "cf.br ^head(%stop : index)\n^head(%at: index):\n%never = arith.constant -1 : index"
    for i in range(n):
        yield f"{new(i)}\n{leave(i, '^head(%never : index)').replace('%stop', '%at')}\n^next{i}:"
    yield from (use(f"%b{i}", i) for i in range(n))
    yield "return %b0 : !m"


def switch_of_blocks(n):
    yield from map(new, range(n))
    yield "%flag = arith.index_cast %stop : index to i32"
    cases = ", ".join(f"{i}: ^exit(%b{i} : !m)" for i in range(n))
    yield f"cf.switch %flag : i32, [default: ^exit(%given : !m), {cases}]"
    yield "^exit(%picked: !m):\nreturn %picked : !m"


def switch_of_regions(n):
    yield from map(new, range(n))
    yield "%picked = scf.index_switch %stop -> !m"
    yield from (f"case {i} {{ scf.yield %b{i} : !m }}" for i in range(n))
    yield "default { scf.yield %given : !m }\nreturn %picked : !m"


def exits_of_a_region(n):
    yield "%picked = scf.execute_region -> !m {"
    yield from (line.replace("return", "scf.yield") for line in early_returns(n))
    yield "}\nreturn %picked : !m"


def program(lines, stops):
    """`@main` calls `@f` with each of the `stops`."""
    calls = "\n".join(
        f"""%s{i} = arith.constant {stop} : index
        %r{i} = call @f(%given, %x, %s{i}) : (!m, i32, index) -> !m
        {use(f"%r{i}", i)}"""
        for i, stop in enumerate(stops)
    )
    main = "func.func @main() {\n%c0 = arith.constant 0 : index\n%x = arith.constant -1 : i32"
    given = "%given = memref.alloc() : !m\nlinalg.fill ins(%x : i32) outs(%given : !m)"
    function = "\n".join([HEAD.replace("@f", "private @f"), *lines, "}"])
    return f"{function}\n{main}\n{given}\n{calls}\nreturn\n}}"


SHAPES = early_exits, early_returns, restarts, switch_of_blocks, switch_of_regions


@pytest.mark.parametrize("shape", [*SHAPES, exits_of_a_region])
def test_twice_the_buffers_and_paths_give_twice_the_ops(shape):
    sizes = []
    for n in 100, 200:
        module = parsed(program(shape(n), [0]))
        c.run_passes(module, FREE)
        c.verify(module)
        sizes.append(len(module.walk()))
    assert sizes[1] < 2.1 * sizes[0]


@pytest.mark.parametrize("shape", [*SHAPES, exits_of_a_region])
def test_shared_frees_are_right_on_early_late_and_no_exits(shape):
    assert Outcome(program(shape(60), [0, 1, 31, 59, 60]), FREE).frees < 3 * 60


def test_a_few_exits_keep_their_own_frees():
    assert Outcome(program(early_exits(10), [3]), FREE).count["func.return"] == 2
    assert Outcome(program(early_returns(10), [3]), FREE).count["func.return"] == 12


def test_buffers_that_die_in_one_place_are_not_held_to_the_exit():
    lines = [new(99), use("%b99", 99), *early_exits(60)]
    order = Outcome(program(lines, [3]), FREE).order("memref.alloc", "memref.dealloc")
    assert order[:3] == ["memref.alloc", "memref.dealloc", "memref.alloc"]


def random_exits(random, n):
    """Exits to returns and to two shared blocks, with buffers that may be each other."""
    visible = ["%given"]
    for i in range(n):
        yield new(i)
        visible.append(f"%b{i}")
        passed = random.choice(visible)
        yield leave(i, random.choice([f"^own{i}", f"^a({passed} : !m)", f"^b({passed} : !m)"]))
        yield f"^own{i}:\nreturn {passed} : !m\n^next{i}:"
        if random.random() < 0.3:
            yield f"%or{i} = arith.select %p{i}, {', '.join(random.choices(visible, k=2))} : !m"
            visible.append(f"%or{i}")
    yield from (use(buffer, i) for i, buffer in enumerate(visible))
    yield f"cf.br ^a(%b0 : !m)\n^a(%a: !m):\n{use('%a', 'a')}\ncf.br ^b(%a : !m)"
    yield "^b(%b: !m):\nreturn %b : !m"


@pytest.mark.parametrize("seed", range(3))
def test_random_exits(seed):
    random = Random(seed)
    text = program(random_exits(random, 70), [*random.sample(range(70), 6), 70])
    assert Outcome(text, FREE).count["func.return"] == 2

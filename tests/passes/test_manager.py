from collections.abc import Callable

import pytest

from conversion import (
    Diagnostic,
    OptionError,
    Pass,
    PassManager,
    Plugin,
    Rewriter,
    UnitAttr,
    VerifyError,
    emit,
    get_analysis,
    run_passes,
)
from dialects import arith, func
from tests.toy import find, kind, read, snapshot


def program():
    return read("""
        func.func @f() { return }
        module @inner { func.func @g() { return } }
        func.func @h() { return }""")


class Do(Pass, name="do"):
    action: Callable

    def run(self, root):
        self.action(root)


def touch(root):
    Rewriter().set_attributes(root, {"t.touched": UnitAttr()})


def visits(pipeline):
    seen = []
    pipeline.before.append(lambda step, op: seen.append(f"{step.name}:{op.sym_name or 'top'}"))
    pipeline.run(program())
    return " ".join(seen)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cse,canonicalize", "cse:top canonicalize:top"),
        (
            "builtin.module(func.func(cse,canonicalize))",
            "cse:f canonicalize:f cse:h canonicalize:h",
        ),
        ("builtin.module(builtin.module(func.func(cse)), cse)", "cse:g cse:top"),
        ("builtin.module(any(cse))", "cse:f cse:inner cse:h"),
        ("builtin.module()", ""),
    ],
)
def test_a_pipeline_in_text(text, expected):
    assert visits(PassManager.parse(text)) == expected


def test_a_pipeline_in_python():
    pipeline = PassManager("cse", "func.func(canonicalize{disable-patterns=x})")
    pipeline.nest("builtin.module").nest(func.FuncOp).add(Do(action=touch))
    assert visits(pipeline) == "cse:top canonicalize:f canonicalize:h do:g"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("builtin.module(cse", "ends too early"),
        ("cse)", "unexpected text"),
        ("canonicalise", "did you mean 'canonicalize'"),
        ("cse{depth=2}", "has no option 'depth'"),
        ("func.func(cse)", r"wrap it: builtin.module\(func.func"),
    ],
)
def test_a_wrong_pipeline(text, message):
    with pytest.raises(OptionError, match=message):
        PassManager.parse(text).run(program())


def test_a_pass_must_be_made_to_run_and_named_to_be_registered():
    with pytest.raises(TypeError, match=r"write Do\(\)"):
        PassManager(Do)
    with pytest.raises(TypeError, match=r"but got \['cse'\]"):
        PassManager(["cse"])
    with pytest.raises(TypeError, match="needs a name"):
        Plugin(passes=[Pass])


def test_an_op_that_was_never_inserted_is_pointed_out():
    def forget(root):
        Rewriter().at(find(root, "return")).insert(kind("a").create(arith.ConstantOp.of(1).results))

    with pytest.raises(VerifyError, match=r"'arith\.constant', which was never inserted"):
        run_passes(program(), Do(action=forget))


def test_hooks_nest_around_each_pass():
    log, outer = [], PassManager()
    inner = outer.nest("builtin.module")
    inner.add(Do(action=lambda _: log.append("run")))
    for manager, (before, after) in (outer, "()"), (inner, "[]"):
        manager.before.append(lambda *_, mark=before: log.append(mark))
        manager.after.append(lambda *_, mark=after: log.append(mark))
    outer.run(program())
    assert "".join(log) == "([run])"


def drop_return(root):
    Rewriter().erase_op(find(root, "return"))


def test_a_pass_that_leaves_invalid_ir_is_named_and_undone():
    module = program()
    before = snapshot(module)
    with pytest.raises(VerifyError, match="pass 'do' left the IR so, and was undone"):
        run_passes(module, Do(action=drop_return))
    assert snapshot(module) == before
    PassManager(Do(action=drop_return), verify_each=False).run(module)
    assert snapshot(module) != before


def test_symbols_are_checked_after_a_whole_nested_pipeline():
    text = """
        func.func private @g(index)
        func.func @f(%i: index) { call @g(%i) : (index) -> () return }"""
    run_passes(module := read(text), "func.func(convert-index-to-integer)")
    assert "index" not in str(module)

    def rename(root):
        Rewriter().modify(root, sym_name=f"{root.sym_name}2")

    before = snapshot(module)
    with pytest.raises(VerifyError, match=r"the pipeline on 'func\.func' left the IR so"):
        run_passes(module, PassManager(Do(action=rename), anchor="func.func"))
    assert snapshot(module) == before


def test_a_pass_that_raises_is_undone_and_those_before_it_are_kept():
    module = program()
    with pytest.raises(ZeroDivisionError):
        run_passes(module, Do(action=touch), Do(action=lambda root: (drop_return(root), 1 / 0)))
    assert "t.touched" in module.attributes and len(module.find(func.ReturnOp)) == 3


def test_an_analysis_is_kept_until_the_ir_changes():
    runs, answers = [], []

    def analysis(op):
        runs.append(op)
        return len(runs)

    class Gentle(Do):
        preserves = (analysis,)

    def ask(root):
        answers.append(get_analysis(analysis, root))

    both = Do(action=lambda root: (ask(root), touch(root), ask(root)))
    asks = Do(action=ask)
    run_passes(program(), asks, asks, Do(action=touch), asks, Gentle(action=touch), both, asks)
    assert answers == [1, 1, 2, 2, 3, 3]


def test_remarks_reach_whoever_runs_the_pipeline():
    pipeline, heard = PassManager(Do(action=lambda _: emit(Diagnostic("remark", "hello")))), []
    pipeline.on_remark = heard.append
    pipeline.run(program())
    assert [*map(str, heard)] == ["remark: hello"]

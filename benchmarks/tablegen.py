"""Imports every dialect of MLIR 22, and measures what docs/tablegen.md states.

    python -m benchmarks.tablegen forms [DIALECT...]   how many ops' custom forms work
    python -m benchmarks.tablegen types [DIALECT...]   whether the modules pass ruff and mypy
    python -m benchmarks.tablegen time [DIALECT...]    the time to import and to load

It needs llvm-tblgen-22, mlir-opt-22 and MLIR's .td files: Debian's llvm-22, mlir-22-tools and
libmlir-22-dev. The modules are written to a temporary folder.
"""

import os
import resource
import signal
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import conversion as c
from benchmarks.op_samples import NoSample, Sampler
from benchmarks.timing import command_seconds

INCLUDE = Path("/usr/lib/llvm-22/include")
TBLGEN = "llvm-tblgen-22"
IMPORTER = [sys.executable, "-m", "conversion.tblgen", "--quiet", f"--tblgen={TBLGEN}"]
REFEREE = [
    "mlir-opt-22",
    "--split-input-file",
    "--allow-unregistered-dialect",
    "--mlir-very-unsafe-disable-verifier-on-parsing",
    "--mlir-print-assume-verified",
    "--mlir-print-local-scope",
    "--mlir-disable-threading",
]

_FILES = """
    acc            OpenACC/OpenACCOps
    affine         Affine/IR/AffineOps
    amdgpu         AMDGPU/IR/AMDGPU
    amx            AMX/AMX
    arith          Arith/IR/ArithOps
    arm_neon       ArmNeon/ArmNeon
    arm_sme        ArmSME/IR/ArmSME*Ops
    arm_sve        ArmSVE/IR/ArmSVE
    async          Async/IR/AsyncOps
    bufferization  Bufferization/IR/BufferizationOps
    builtin        ../IR/BuiltinOps
    cf             ControlFlow/IR/ControlFlowOps
    complex        Complex/IR/ComplexOps Complex/IR/ComplexAttributes
    dlti           DLTI/DLTIAttrs
    emitc          EmitC/IR/EmitC
    func           Func/IR/FuncOps
    gpu            GPU/IR/GPUOps
    index          Index/IR/IndexOps
    irdl           IRDL/IR/IRDLOps
    linalg         Linalg/IR/LinalgDoc
    llvm           LLVMIR/LLVMOps LLVMIR/LLVMIntrinsicOps LLVMIR/LLVMTypes
    math           Math/IR/MathOps
    memref         MemRef/IR/MemRefOps
    ml_program     MLProgram/IR/MLProgramOps
    mpi            MPI/IR/MPIOps
    nvgpu          NVGPU/IR/NVGPUOps
    nvvm           LLVMIR/NVVMOps
    omp            OpenMP/OpenMPOps
    pdl            PDL/IR/PDLOps
    pdl_interp     PDLInterp/IR/PDLInterpOps
    ptr            Ptr/IR/PtrOps
    quant          Quant/IR/QuantOps
    rocdl          LLVMIR/ROCDLOps LLVMIR/LLVMTypes
    scf            SCF/IR/SCFOps
    shape          Shape/IR/ShapeOps
    shard          Shard/IR/ShardOps
    smt            SMT/IR/SMT
    sparse_tensor  SparseTensor/IR/SparseTensorOps
    spirv          SPIRV/IR/SPIRVOps
    tensor         Tensor/IR/TensorOps
    tosa           Tosa/IR/TosaOps
    transform      Transform/IR/TransformTypes Transform/*/*Ops */TransformOps/*Ops
    ub             UB/IR/UBOps
    vcix           LLVMIR/VCIXOps
    vector         Vector/IR/VectorOps
    wasmssa        WasmSSA/IR/WasmSSAOps
    x86vector      X86Vector/X86Vector
    xegpu          XeGPU/IR/XeGPU
    xevm           LLVMIR/XeVMOps
"""
DIALECTS = {name: patterns for name, *patterns in map(str.split, _FILES.strip().splitlines())}

_MARKER = "// -----\n"
_ROUNDS = 6
"""How many samples of an op the referee may reject."""
_TRIES = 39
"""How many times a sample is made up before one meets the declared constraints."""
GENERIC, WORKS, PARTLY, HOOK, UNTRIED, WRONG = COLUMNS = (
    "generic in MLIR too",
    "works",
    "works without its optional parts",
    "needs a hook",
    "no sample",
    "wrong",
)


def files_of(dialect: str) -> list[Path]:
    root = INCLUDE / "mlir" / "Dialect"
    return [path for pattern in DIALECTS[dialect] for path in sorted(root.glob(f"{pattern}.td"))]


def generate(dialect: str, folder: Path) -> Path:
    module = folder / f"{dialect}_dialect.py"
    subprocess.run(
        [*IMPORTER, *files_of(dialect), f"--dialect={dialect}", "-o", module], check=True
    )
    return module


# Custom forms


def _limit_damage() -> None:
    """Without its verifier, mlir-opt may crash, hang or print for ever."""
    signal.alarm(10)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 24, 1 << 24))
    resource.setrlimit(resource.RLIMIT_AS, (1 << 31, 1 << 31))


def referee(texts: Sequence[str], generic: bool = True) -> list[str]:
    """What mlir-opt prints for each text; "" for one that it rejects, or that crashes it."""
    command = [*REFEREE, *["--mlir-print-op-generic"] * generic]
    with TemporaryFile() as output:
        done = subprocess.run(
            command,
            input=_MARKER.join(texts).encode(),
            stdout=output,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"},
            preexec_fn=_limit_damage,
        )
        output.seek(0)
        printed = output.read().decode(errors="replace").split(_MARKER)
    if done.returncode in (0, 1) and len(printed) == len(texts):
        return [each.strip() if text else "" for each, text in zip(printed, texts, strict=True)]
    if len(texts) < 2:
        return [""] * len(texts)
    middle = len(texts) // 2
    return referee(texts[:middle], generic) + referee(texts[middle:], generic)


def accepted(items: Sequence[c.Type | c.Attribute]) -> list[c.Type | c.Attribute]:
    """Those that mlir-opt reads."""
    printed = referee([f'"sample.holder"() {{item = {item}}} : () -> ()\n' for item in items])
    return [item for item, text in zip(items, printed, strict=True) if text]


def reread(text: str) -> str:
    """The generic form of a text as we read it; "" if we do not."""
    try:
        module = c.parse(text, allow_unregistered=True, verify=False)
    except c.IRError:
        return ""
    return c.to_text(module, generic=True, local_scope=True, syntax=22)


def judge(programs: Sequence[c.Op]) -> Iterator[str]:
    """A sample counts only if mlir-opt reads back its own custom form of it."""
    generic = [c.to_text(each, generic=True, local_scope=True) for each in programs]
    ours = [c.to_text(each, local_scope=True) for each in programs]
    meant = referee(generic)
    theirs = referee([text if ok else "" for text, ok in zip(generic, meant, strict=True)], False)
    usable = [bool(want) and want == got for want, got in zip(meant, referee(theirs), strict=True)]
    trials = [
        [ours[n], reread(ours[n]), reread(theirs[n]), reread(meant[n])] if usable[n] else [""] * 4
        for n in range(len(programs))
    ]
    results = zip(*map(referee, zip(*trials, strict=True)), strict=True)
    for n, outcomes in enumerate(results):
        if usable[n] and set(outcomes) != {meant[n]}:
            print(f"wrong:\n{ours[n]}where MLIR has\n{theirs[n]}", file=sys.stderr)
        yield UNTRIED if not usable[n] else WORKS if set(outcomes) == {meant[n]} else WRONG


def sample(sampler: Sampler, kind: type[c.Op], is_full: bool, round_: int) -> c.Op | None:
    for seed in range(round_ * _TRIES, (round_ + 1) * _TRIES):
        try:
            return sampler.program(kind, is_full=is_full, seed=seed)
        except NoSample:
            continue
    return None


def verdicts(name: str, module: Path) -> dict[str, str]:
    """Judges two samples of each op: one with all its optional parts, and one with none."""
    c.load_plugin(module)
    dialect = c.REGISTRY.dialect(name)
    sampler, outcomes = Sampler(dialect, accepted), {}
    custom = [kind for kind in dialect.ops.values() if kind.assembly_format]
    pending = [(kind, is_full) for kind in custom for is_full in (False, True)]
    for round_ in range(_ROUNDS):
        programs = {}
        for kind, is_full in pending:
            outcomes[kind, is_full] = UNTRIED
            if "syntax" in vars(kind) or "infer_types" in vars(kind):
                outcomes[kind, is_full] = HOOK
            elif program := sample(sampler, kind, is_full, round_):
                if f'"{kind.name}"(' in c.to_text(program):
                    outcomes[kind, is_full] = HOOK
                else:
                    programs[kind, is_full] = program
        outcomes |= zip(programs, judge(list(programs.values())) if programs else [], strict=True)
        pending = [key for key in pending if outcomes[key] == UNTRIED]
    found = dict.fromkeys(dialect.ops, GENERIC)
    for kind in custom:
        both = {outcomes[kind, False], outcomes[kind, True]}
        verdict = next(each for each in (WRONG, HOOK, WORKS, UNTRIED) if each in both)
        found[kind.name] = PARTLY if both == {WORKS, HOOK} else verdict
    return found


def forms(dialects: Sequence[str], folder: Path) -> bool:
    total: Counter[str] = Counter()
    print(f"| Dialect | Ops | {' | '.join(COLUMNS)} |\n|{' --- |' * (len(COLUMNS) + 2)}")

    def row(title: str, counts: Counter[str]) -> None:
        print(f"| {title} | {counts.total()} | {' | '.join(str(counts[k]) for k in COLUMNS)} |")

    for name in (name for name in dialects if name != "builtin"):  # which cannot be replaced
        with ProcessPoolExecutor(1) as process:  # some replace a built-in dialect
            found = process.submit(verdicts, name, generate(name, folder)).result()
        row(name, counts := Counter(found.values()))
        total += counts
    row("all", total)
    custom = total.total() - total[GENERIC]
    print(
        f"\nOf {custom} ops with a custom form, it works for {total[WORKS] / max(custom, 1):.1%}."
    )
    return not total[WRONG]


# The modules as Python


def types(dialects: Sequence[str], folder: Path) -> bool:
    modules = [generate(name, folder) for name in dialects]
    ruff = ["ruff", "check", "--isolated", "--no-cache", "--select=E9,F"]
    checks = ruff, ["mypy", "--strict", f"--cache-dir={folder}/cache"]
    commands = ([sys.executable, "-m", *check, *modules] for check in checks)
    return not any([subprocess.run(command).returncode for command in commands])  # noqa: C419  # both run


def time(dialects: Sequence[str], folder: Path) -> bool:
    print("| Dialect | llvm-tblgen | Importer | Loading |\n| --- | --- | --- | --- |")
    load = [sys.executable, "-c", "import sys, conversion as c; c.load_plugin(sys.argv[1])"]
    (empty := folder / "empty.py").write_text("import conversion as c\nPLUGIN = c.Plugin()")
    start_up = command_seconds([*load, empty])
    for name in dialects:
        dumps, module = [], folder / f"{name}_dialect.py"
        tool = 0.0
        for file in files_of(name):
            dumps.append(folder / f"{file.stem}.json")
            includes = "-I", INCLUDE, "-I", file.parent
            tool += command_seconds([TBLGEN, "--dump-json", *includes, file, "-o", dumps[-1]])
        own = command_seconds([*IMPORTER, *dumps, f"--dialect={name}", "-o", module])
        loading = command_seconds([*load, module]) - start_up
        print(f"| {name} | {tool:.2f} s | {own:.2f} s | {loading:.2f} s |")
    return True


def main(arguments: Sequence[str]) -> int:
    tasks = {task.__name__: task for task in (forms, types, time)}
    if not arguments or arguments[0] not in tasks or not DIALECTS.keys() >= set(arguments[1:]):
        sys.exit(__doc__)
    with TemporaryDirectory() as folder:
        return not tasks[arguments[0]](arguments[1:] or list(DIALECTS), Path(folder))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

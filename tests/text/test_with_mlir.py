"""Real MLIR as the referee of the samples, for each release that is installed."""

import shutil
import subprocess
from pathlib import Path

import pytest

from conversion import parse, to_text

RELEASES = [13, 14, 15, 19, 22]
SEPARATOR = "\n// -----\n"


def mlir_opt(release, texts, *flags):
    command = shutil.which(f"mlir-opt-{release}") or pytest.skip(f"needs mlir-opt-{release}")
    flags = "--allow-unregistered-dialect", "--split-input-file", "--mlir-print-local-scope", *flags
    return subprocess.run(
        [command, *flags], input=SEPARATOR.join(texts), capture_output=True, text=True
    )


def meaning(release, texts):
    done = mlir_opt(release, texts, "--mlir-print-op-generic")
    assert done.returncode == 0, done.stderr
    return done.stdout


def rewritten(texts, **options):
    return [to_text(parse(text, allow_unregistered=True), **options) for text in texts]


@pytest.mark.parametrize("release", RELEASES)
def test_both_forms_mean_to_mlir_what_the_sample_does(samples, release):
    wanted = meaning(release, samples[release])
    assert meaning(release, rewritten(samples[release], syntax=release, generic=True)) == wanted
    generic = filter(None, wanted.split(SEPARATOR))
    assert meaning(release, rewritten(generic, syntax=release)) == wanted


@pytest.mark.parametrize("release", RELEASES)
def test_mlir_accepts_each_older_sample_once_it_is_upgraded(samples, release):
    older = [text for each, texts in samples.items() if each < release for text in texts]
    texts = rewritten(older, syntax=release)
    done = mlir_opt(release, texts)
    assert done.returncode == 0, done.stderr


def test_mlir_rejects_each_program_that_the_verifier_must():
    files = sorted(Path(__file__).parent.parent.glob("**/invalid.mlir"))
    chunks = [chunk for path in files for chunk in path.read_text().split(SEPARATOR)]
    done = mlir_opt(22, chunks)
    assert done.stderr.count(": error: ") >= len(chunks) > 0
    assert not done.stdout.replace("// -----", "").strip()

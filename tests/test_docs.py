"""Runs the examples of README.md and of each page in docs/.

A page's fenced blocks are taken in order, in one scratch folder that has a copy of `examples`:

- a block with title="NAME" is saved as NAME;
- any other `python` block is run, all in one namespace;
- in a `console` block the `$ ` lines are run in one shell, and the other lines are their output,
  where `...` stands for any lines. A backslash continues a command.

A page that starts with `<!-- needs: A B -->` is a slow test, which is skipped unless those
commands or Python packages are installed.

Each page gets a process of its own, since the plugins that it loads stay registered.
"""

import re
import shutil
import subprocess
import sys
import textwrap
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))]

FENCE = re.compile(r"^( *)(```+)(\w*)([^\n]*)\n(.*?)^\1\2$", re.M | re.S)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*\n)", re.M)
END_OF_COMMAND = r"""ended() { local status=$?; printf '\0%s\0' $status; return $status; }"""


def matches(expected, output):
    lines = (
        r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line.rstrip()) + r" *\n"
        for line in expected.strip("\n").splitlines()
    )
    output = output.strip("\n")
    return re.fullmatch("".join(lines), output and output + "\n") is not None


def run_console(block, where):
    before, *pieces = COMMAND.split(block)
    assert not before, f"{where}: a console block starts with '$ '"
    commands, shown = pieces[::2], pieces[1::2]
    script = "\n".join([END_OF_COMMAND, "exec 2>&1", *(f"{command}ended" for command in commands)])
    done = subprocess.run(["bash", "-o", "pipefail", "-c", script], input=b"", capture_output=True)
    results = done.stdout.decode().split("\0")
    outcomes = zip(commands, shown, results[:-1:2], results[1::2], strict=True)
    for command, expected, output, status in outcomes:
        report = f"{where}: $ {command}ended with status {status}, and printed:\n{output}"
        assert matches(expected, output), report
        hides_a_failure = status != "0" and "..." in expected and "error" not in expected
        assert not hides_a_failure, report


def run_page(page):
    text = page.read_text(encoding="utf-8")
    module = sys.modules["page"] = ModuleType("page")
    sys.path[0] = str(Path.cwd())
    for fence in FENCE.finditer(text):
        language, details, block = fence[3], fence[4], textwrap.dedent(fence[5])
        line = text.count("\n", 0, fence.start()) + 1
        if title := re.search(r'title="(.*?)"', details):
            Path(title[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(title[1]).write_text(block, encoding="utf-8")
        elif language == "python":
            exec(compile("\n" * line + block, page, "exec"), vars(module))
        elif language == "console":
            run_console(block, f"{page}:{line}")


def try_page(page, folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    command = [sys.executable, __file__, page]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


def marked(page):
    import pytest  # not in the processes that run the pages

    needs = re.match(r"<!-- needs: (.*) -->", page.read_text(encoding="utf-8"))
    if needs is None:
        return page
    missing = [name for name in needs[1].split() if not (shutil.which(name) or find_spec(name))]
    skip = pytest.mark.skipif(bool(missing), reason=f"not installed: {missing}")
    return pytest.param(page, marks=[pytest.mark.slow, skip])


def pytest_generate_tests(metafunc):
    if "page" in metafunc.fixturenames:
        metafunc.parametrize("page", list(map(marked, PAGES)), ids=lambda page: page.name)


def test_examples(page, tmp_path):
    done = try_page(page, tmp_path)
    assert done.returncode == 0, done.stderr


def test_a_wrong_example_is_caught(tmp_path):
    wrong = {
        "```console\n$ echo one\ntwo\n```": "printed:\none",
        "```console\n$ echo one\n```": "printed:\none",
        "```console\n$ false\n...\n```": "status 1",
        "```python\nx = 1\n```\n```python\nassert x == 2, f'x is {x}'\n```": "x is 1",
    }
    for number, (text, complaint) in enumerate(wrong.items()):
        page = tmp_path / f"{number}.md"
        page.write_text(text)
        assert complaint in try_page(page, tmp_path / str(number)).stderr


if __name__ == "__main__":
    run_page(Path(sys.argv[1]))

"""Runs every `python` and `sh` block of the manual, a page at a time, among the photos that it speaks of."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from tests.pictures import write_examples

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
SET_UP = re.compile(r"^(uv|pip|git) ", re.MULTILINE)

# Python blocks share their names as in one session. Errors give the page and its line.
SESSION = """
import subprocess
names = {{"__name__": "__main__"}}
for language, line, code in {blocks!r}:
    if language == "python":
        exec(compile("\\n" * line + code, {page!r}, "exec"), names)
    else:
        subprocess.run(["bash", "-euo", "pipefail", "-c", "\\n" * line + code, {page!r}], check=True)
"""


def examples_in(page):
    text = page.read_text(encoding="utf-8")
    return [
        (found[2], text.count("\n", 0, found.start(3)), textwrap.dedent(found[3]))
        for found in FENCE.finditer(text)
        if found[2] == "python" or (found[2] == "sh" and not (page == PAGES[0] and SET_UP.search(found[3])))
    ]


def run_examples(page, folder):
    environment = {name: value for name, value in os.environ.items() if name != "SIDELIGHT_GALLERY"}
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    session = SESSION.format(blocks=examples_in(page), page=str(page))
    return subprocess.run(
        [sys.executable, "-c", session],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
    )


@pytest.mark.parametrize("page", [page for page in PAGES if examples_in(page)], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, grace, eileen):
    write_examples(tmp_path, grace, eileen)
    done = run_examples(page, tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("block", ["```sh\nfalse\ntrue\n```", "1. Then:\n   ```python\n   1 / 0\n   ```"])
def test_a_broken_example_is_noticed(block, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"```console\n$ anything\n```\n{block}\n")
    assert run_examples(page, tmp_path).returncode != 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = FENCE.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)[^)]*\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []

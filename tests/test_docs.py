"""Runs the examples in the README and the manual: each page's in order, in a folder that holds `datasets`.

The words after a block's opening fence say what to do with it:

    python          run on CPython, with the names that the page's earlier blocks left
    sh              run, but for lines that set the project up (make, pip, ...), which CI has run by then
    python sketch   needs hardware or the reader's own files, so it is only compiled
    sh sketch       likewise: only the commands and options of `id3` are checked
    output          each line must be one that the block before printed; "..." stands for any
"""

import ast
import inspect
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import click
import pytest

import id3.public
import id3host
from id3host.cli import main

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(.*)\n((?s:.*?))^```$", re.MULTILINE)
SETTING_UP = re.compile(r"^(make|pip|git|cd|mpremote|\.ci/\w+|\S*python bench/\S+)(\s.*)?$", re.MULTILINE)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    if re.search("^```(python|sh)", page.read_text(encoding="utf-8"), re.MULTILINE)
]


def run_python(code, names):
    with redirect_stdout(io.StringIO()) as printed:
        exec(code, names)
    return printed.getvalue()


def run_shell(lines):
    done = subprocess.run(
        ["sh", "-ec", SETTING_UP.sub("", lines)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=300,
        check=False,
    )
    assert done.returncode == 0, f"{lines}\n{done.stdout}"
    return done.stdout


def check_options(lines):
    for line in re.findall(r"(?:^|\| )id3 ([^|>\n]*)", lines.replace("\\\n", ""), re.MULTILINE):
        name, *words = shlex.split(line, comments=True)
        command = main.get_command(click.Context(main), name)
        assert command, f"there is no `id3 {name}`"
        context = click.Context(command)
        command.make_parser(context).parse_args(words)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_work(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "datasets", tmp_path / "datasets")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("ID3_VIRTUAL_IMAGE", str(tmp_path / "board.img"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    text, names, printed = page.read_text(encoding="utf-8"), {"__name__": "__main__"}, ""
    for block in BLOCK.finditer(text):
        kind, body = block[1].split(), block[2]
        if kind[:1] == ["python"]:
            padded = "\n" * text.count("\n", 0, block.start(2)) + body  # so that errors give the page's line
            code = compile(padded, str(page), "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if kind[1:] else 0)
            printed = "" if kind[1:] == ["sketch"] else run_python(code, names)
        elif kind == ["sh", "sketch"]:
            check_options(body)
        elif kind[:1] == ["sh"]:
            printed = run_shell(body)
        elif kind == ["output"]:
            lines = {line.rstrip() for line in printed.splitlines()} | {"", "..."}
            assert [line for line in body.splitlines() if line.rstrip() not in lines] == [], printed


def test_each_link_and_each_page_that_the_source_names_exists():
    links = [
        (page.parent, (name or page.name) + anchor)
        for page in [*ROOT.glob("*.md"), *ROOT.glob("d*/*.md")]
        for name, anchor in re.findall(r"\]\((?!http)([^#)]*)(.*?)\)", page.read_text("utf-8"))
    ] + [
        (ROOT, target)
        for folder in ("bench", "device", "host")
        for source in (ROOT / folder).rglob("*.py")
        for target in re.findall(r"docs/[\w-]+\.md", source.read_text("utf-8"))
    ]
    assert links
    for folder, target in links:
        name, _, anchor = target.partition("#")
        assert (folder / name).exists(), target
        if anchor:
            headings = re.findall("^#+ (.*)", (folder / name).read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [heading.replace(" ", "-") for heading in headings], target


def test_the_library_page_names_all_that_is_public():
    page = (ROOT / "docs/library.md").read_text("utf-8")
    lazy = re.findall(r'"(?!Any)(\w+)"', inspect.getsource(id3.public._module_of))
    names = [*lazy, *id3host._EXPORTS]
    assert [name for name in names if not re.search(rf"`(id3\.)?{name}\b", page)] == []

"""Debian's 32-bit builds of MicroPython, which .ci/ports unpacks. A 64-bit virtual board hides overflow."""

import re
import subprocess
from pathlib import Path

import pytest

from id3host.board.build import Target
from id3host.board.library import Library

NAMES = ("i386", "armhf")
FOLDER = Path(__file__).parents[1] / ".venv/ports"


class Port:
    """One of them, with the library in `folder` as `id3 deploy` would install it: kernels as machine code."""

    def __init__(self, name, folder):
        self.program, self.path = FOLDER / name / "micropython", [folder]
        if not self.program.exists():
            pytest.skip(f"needs MicroPython for {name}: run .ci/ports")
        target = Target.of(int(self.run("import sys; print(sys.implementation._mpy)", folder)))
        assert target.architecture and target.compiled
        (folder / "id3").mkdir()
        for file, content in Library(target).files().items():
            (folder / "id3" / file).write_bytes(content)

    def run(self, code, folder, first=(), heap="8m"):
        """What the code prints, in a fresh interpreter that looks for modules in the folders `first`."""
        done = subprocess.run(
            [self.program, "-X", f"heapsize={heap}", "-c", code],
            cwd=folder,
            env={"MICROPYPATH": ":".join(map(str, [*first, *self.path, ".frozen"])), "PATH": "/usr/bin:/bin"},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=120,
            check=False,
        )
        if skipped := re.search(r"^Skipped: (.*)", done.stdout + done.stderr, re.MULTILINE):
            pytest.skip(skipped[1])
        if done.returncode:
            pytest.fail(f"exit status {done.returncode}\n{done.stdout}{done.stderr}", pytrace=False)
        return done.stdout

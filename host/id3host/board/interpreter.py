"""Finds MicroPython's unix port for the virtual board, or installs it into the user's cache."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from id3host.console.errors import Failure

_VERSION = (1, 29)  # the virtual board needs the unix port's raw REPL as this version has it
_NAME = "micropython-{}.{}".format(*_VERSION)


def find_micropython() -> Path:
    on_path = shutil.which("micropython")
    if on_path and _version(on_path) >= _VERSION:
        return Path(on_path)
    prefix = user_cache_path("id3") / _NAME
    program = prefix / "bin" / "micropython"
    if not program.exists():
        _install(prefix)
    return program


def _version(program: str) -> tuple[int, ...]:
    banner = subprocess.run([program, "--version"], capture_output=True, text=True, check=False).stdout
    found = re.search(r"MicroPython v?(\d+)\.(\d+)", banner)
    return tuple(map(int, found.groups())) if found else ()


def _install(prefix: Path) -> None:
    print(f"Installing {_NAME} from conda-forge into {prefix}", file=sys.stderr)
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=prefix.parent) as folder:  # so that half an install is never found
        staged = Path(folder, _NAME)
        try:
            asyncio.run(_fetch(staged, Path(folder, "downloads")))
        except Exception as error:  # rattler's exceptions share no base class
            cause = str(error).partition("\n")[0]
            raise Failure(
                f"could not install MicroPython for the virtual board ({cause}); connect to the internet, "
                f"or put {_NAME} or later on PATH as micropython"
            ) from error
        if not prefix.exists():  # another command may have been quicker
            os.rename(staged, prefix)


async def _fetch(prefix: Path, downloads: Path) -> None:
    import rattler

    records = await rattler.solve(
        ["conda-forge"],
        ["micropython {}.{}.*".format(*_VERSION)],
        gateway=rattler.Gateway(cache_dir=downloads),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads, show_progress=False)

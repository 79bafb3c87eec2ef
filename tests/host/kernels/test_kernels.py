"""Kernels under numba, beside the same source in plain Python. Each run is a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import id3
from id3host import shipped

pytest.importorskip("numba")

PARTS = """
from id3.viper import const, micropython, ptr32

STEP = const(1)

@micropython.viper
def difference(work: ptr32) -> int:
    return work[0] - work[1] - STEP

@micropython.viper
def product(work: ptr32) -> int:
    return (work[0] >> 16) * work[1]
"""
KERNELS = """
from id3.viper import micropython, ptr8, ptr16, ptr32, uint
from parts import difference

@micropython.viper
def mix(out: ptr32, text: ptr8, halves: ptr16, count: int, key: uint) -> int:
    out = ptr32(out)
    total = 0
    for at in range(count):
        total += (text[at] - halves[at]) // 7 + (text[at] - halves[at]) % 7 + (text[at] - 200 >> 1)
        out[at] += int(uint(out[at]) < key) + text[at]
    return total + int(difference(out))

@micropython.viper
def apply(work: ptr32, hook):
    work[2] = int(hook(work)) & 0xFFFF

@micropython.viper
def pass_on(hook, work: ptr32, times: int):
    while times:
        times -= 1
        apply(work, hook)

@micropython.viper
def impure(work: ptr32, words) -> int:
    return work[0] + len(words)

@micropython.viper
def wait(flag: ptr32, rounds: int) -> int:
    flag[0] = 1
    for _ in range(rounds):
        flag[2] = flag[2 + (flag[2] & 1)] * 3 + 1 & 0xFFFF
    return flag[1]
"""
CALLS = """
from array import array
from kernels import *
from parts import product

work = array("I", [5, 0xFFFFFF00, 7])
text, halves = b"\\x00\\xff\\x10", array("H", [65535, 3, 0])
print(mix(work, text, halves, 3, 1 << 31), work)
print(mix(memoryview(work), bytearray(text), memoryview(halves)[1:], True, 0), work)
print(mix(work, None, b"", 0, 0), impure(work, "abc"))
for hook in (difference, product, lambda work: 9, difference):
    print(pass_on(hook, work, 2), work)
work.append(0)  # no buffer is still held
"""
LOADED = "\nimport sys; print(sorted({'numba', 'llvmlite'} & set(sys.modules)), file=sys.stderr)"
NOTE = "Compiling for large tables"


def run(folder, program, setting, cache=None):
    variables = {"ID3_NUMBA": setting, "ID3_KERNELS": str(cache or folder / "cache")}
    done = subprocess.run(
        [sys.executable, "-B", "-c", program + LOADED],
        cwd=folder,
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "runs slowly" not in done.stderr
    return done


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "parts.py").write_text(PARTS)
    (tmp_path / "kernels.py").write_text(KERNELS)
    return tmp_path


@pytest.fixture
def kept(request):
    """A cache that lasts from one test run to the next."""
    return request.config.cache.mkdir("kernels")


def test_compiled_kernels_agree_with_python_and_load_again_without_numba(folder):
    plain, first, again = (run(folder, CALLS, setting) for setting in "011")
    assert plain.stdout == first.stdout == again.stdout
    assert plain.stderr == "[]\n"
    assert first.stderr.count(NOTE) == 1
    assert again.stderr == "['llvmlite']\n"


def test_a_damaged_cache_or_a_change_in_another_module_is_compiled_again(folder):
    program = "from kernels import *; print(mix(memoryview(bytearray(8)).cast('I'), 0, 0, 0, 0))"
    assert run(folder, program, "1").stdout == "-1\n"
    (path,) = (folder / "cache").iterdir()
    path.write_bytes(path.read_bytes()[:-100])
    assert run(folder, program, "1").stdout == "-1\n"
    (folder / "parts.py").write_text(PARTS.replace("const(1)", "const(2)"))
    assert run(folder, program, "1").stdout == "-2\n"


def test_compiled_calls_check_their_arguments_and_release_the_interpreter(folder):
    program = """
import numpy, pytest, threading
from kernels import wait

flag = numpy.zeros(4, numpy.uint32)
for arguments in ((flag,), (flag, 1.5), ([1], 1), (flag[::2], 1)):
    with pytest.raises((TypeError, ValueError)):
        wait(*arguments)
assert not flag[0]

def answer():
    while not flag[0]:
        pass
    flag[1] = 1

threading.Thread(target=answer).start()
wait(flag.copy(), numpy.int8(0))
print(wait(flag, 300_000_000))
"""
    assert run(folder, program, "1", cache=folder / "parts.py" / "cannot be made").stdout == "1\n"


def test_work_adds_up_until_it_repays_loading_and_then_compiling(folder):
    program = "from id3.viper import expect; from parts import *\n%s"
    job = "expect(%d); product(memoryview(bytearray(8)).cast('I'))\n"
    assert run(folder, program % (job % 600_000), "").stderr == "[]\n"
    assert NOTE in run(folder, program % (job % 600_000 * 2), "").stderr
    assert run(folder, program % (job % 1_000), "").stderr == "[]\n"
    assert run(folder, program % (job % 30_000), "").stderr == "['llvmlite']\n"


MODELS = f"""
import id3
from id3.learn.options import ALGORITHMS

for name in ("iris", "penguins"):
    path = {str(shipped.DATASETS)!r} + f"/{{name}}.csv"
    table = id3.read_csv(path)
    for algorithm in sorted(set(ALGORITHMS) - {{"anomaly"}}):
        options = {{"generations": 2}} if algorithm == "evolve" else {{}}
        model = id3.train(table, algorithm, **options)
        print(model.to_bytes(), id3.evaluate(model, path).accuracy)
"""


def test_models_have_the_same_bytes_with_and_without_numba(tmp_path, kept):
    plain, compiled = run(tmp_path, MODELS, "0"), run(tmp_path, MODELS, "1", kept)
    assert "llvmlite" in compiled.stderr
    assert plain.stdout == compiled.stdout
    lacking = run(tmp_path, "import sys; sys.modules['llvmlite'] = None" + MODELS, "1", kept)
    assert lacking.stdout == plain.stdout


def test_the_library_works_alone_on_a_large_table():
    program = "import id3, sys; print(id3.train(id3.read_csv(sys.argv[1])).to_bytes())"
    path, library = shipped.DATASETS / "mushroom.csv", Path(id3.__file__).parents[1]
    output = subprocess.check_output([sys.executable, "-ES", "-c", program, path], cwd=library, text=True)
    assert output == f"{id3.train(id3.read_csv(path)).to_bytes()}\n"


def test_the_command_loads_nothing_of_numba_for_iris(tmp_path, kept):
    program = "from id3host.cli import main; main(['train', 'iris', '-o', 'm.id3'], standalone_mode=False)"
    assert run(tmp_path, program, "", kept).stderr.endswith("[]\n")
    assert (tmp_path / "m.id3").exists()

"""Ctrl-C at any line, and jobs that overlap, leave nothing behind that changes a later result."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import id3
from id3.learn import evolve
from id3host import shipped

IRIS = shipped.DATASETS / "iris.csv"

FIRST_TRAINING_INTERRUPTED = """
import sys, id3
table, left = id3.read_csv(sys.argv[1]), int(sys.argv[2])
import id3.learn.auto, id3.learn.training

def trace(frame, event, _):
    global left
    left -= 1
    if not left:
        raise KeyboardInterrupt
    return trace

sys.settrace(trace)
try:
    id3.train(table)
    sys.exit("not interrupted")
except KeyboardInterrupt:
    sys.settrace(None)
print(id3.train(table).to_bytes().hex())
"""


@pytest.mark.parametrize("lines", [100, 300, 1000, 3000, 9000, 20_000])
def test_an_interrupted_first_training_does_not_spoil_the_next(lines):
    command = [sys.executable, "-c", FIRST_TRAINING_INTERRUPTED, str(IRIS), str(lines)]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert bytes.fromhex(printed) == id3.train(id3.read_csv(IRIS)).to_bytes()


def test_threads_train_the_models_that_one_would():
    def model(algorithm):
        return id3.train(id3.read_csv(IRIS), algorithm).to_bytes()

    algorithms = ["auto", "cart", "forest", "id3"] * 2
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(model, algorithms)) == list(map(model, algorithms))


def test_evolution_keeps_its_best_tree_when_memory_runs_out(monkeypatch):
    def no_room(*_):
        raise MemoryError

    monkeypatch.setattr(evolve, "vary", no_room)
    tree = id3.train(id3.read_csv(IRIS), "evolve")
    assert id3.evaluate(tree, IRIS).accuracy > 0.9
    assert "memory ran out" in tree.notes[-1]

"""Gain ratio makes the tests that Weka's J48 makes, unpruned."""

import csv
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import id3
from id3.model.nodes import walk
from id3.model.text import Condition

WEKA = Path("/usr/share/java/weka.jar")  # Debian's


def j48_tests(path, folder):
    """Return the column that J48 tests at the end of each list of conditions."""
    names, *rows = csv.reader(path.read_text().splitlines())
    rows = [[cell.replace("?", "unknown") for cell in row] for row in rows]  # J48 would share such rows out
    lines = [
        f"@attribute {name} {{{','.join(sorted(set(cells)))}}}"
        for name, *cells in zip(names, *rows, strict=True)
    ]
    (folder / "data.arff").write_text("\n".join(["@relation r", *lines, "@data", *map(",".join, rows)]))
    command = [
        "java",
        "-cp",
        WEKA,
        "weka.classifiers.trees.J48",
        "-U",
        "-M",
        "1",
        "-no-cv",
        "-t",
        "data.arff",
    ]
    printed = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    tests, above = {}, []
    for bars, name, value in re.findall(r"(?m)^((?:\|   )*)(\S+) = ([^\s:]+)", printed):
        above[len(bars) // 4 :] = [f"{name} = {value}"]
        tests[tuple(above[:-1])] = name
    return id3.Table(names, rows, categorical=True), tests


@pytest.mark.parametrize("name", ["play_tennis", "mushroom", "car", "tic_tac_toe", "vote"])
def test_gain_ratio_chooses_as_j48_does(name, shared, tmp_path):
    if not (WEKA.exists() and shutil.which("java")):
        pytest.skip("needs Weka and Java")
    table, theirs = j48_tests(shared / "datasets" / f"{name}.csv", tmp_path)
    ours, above = {}, []
    for node, depth, parent, branch in walk(id3.train(table, "id3", criterion="gain_ratio")):
        if parent:
            above[depth - 1 :] = [Condition(parent, branch).text()]
        if node.kind:
            ours[tuple(above[:depth])] = node.column.name
    # We may have more: J48 drops a subtree that mends no error.
    assert len(theirs) >= 0.9 * len(ours)
    assert theirs.items() <= ours.items()

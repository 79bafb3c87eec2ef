"""The notebook in docs/, and the views, through a real Jupyter kernel."""

import os
import sys
from base64 import b64decode
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parents[3]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a notebook, and returns what each code cell shows: HTML if it has any, else text."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    (tmp_path / "docs").mkdir()
    (tmp_path / "datasets").symlink_to(ROOT / "datasets")

    def run(notebook):
        NotebookClient(notebook, timeout=300).execute(cwd=tmp_path / "docs")
        return [
            "".join(output.get("text") or output.data["text/html"] for output in cell.outputs)
            for cell in notebook.cells
            if cell.cell_type == "code"
        ]

    return run


def test_the_notebook_goes_from_play_tennis_to_a_board(run):
    table, gains, trace, tree, reasons, score, deployed, trained = run(
        nbformat.read(ROOT / "docs/tennis.ipynb", 4)
    )
    assert "Sunny, Overcast, Rain</td>" in table
    assert "<td>0.2467</td>" in gains
    assert trace.count("<table>") == 3
    assert b"Humidity" in b64decode(tree.split("base64,")[1].split('"')[0])
    assert "Humidity = High" in reasons
    assert "11 correct" in score and "<table>" in score
    assert "tennis.id3" in deployed and "id3: " not in deployed
    assert "Outlook = Overcast" in trained and "MicroPython" in trained


def test_users_text_stays_text(run):
    cells = [
        "import id3\n"
        "rows = [[f'<i>{n % 3}', n % 2, f'<script>{n % 3 == 1}'] for n in range(12)]\n"
        "table = id3.Table(['<u>a', '<u>b', '<u>y'], rows)\n"
        "table",
        "id3.gains(table)",
        "id3.trace(table)",
        "id3.train(table)",
        "id3.evaluate(id3.train(table), rows)",
    ]
    for html in run(nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))):
        assert "&lt;" in html
        assert not any(tag in html for tag in ("<i>", "<u>", "<script>"))

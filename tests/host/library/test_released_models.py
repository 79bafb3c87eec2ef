"""Models that the first release wrote, with what it said of them. Never make these again."""

import json
from pathlib import Path

import pytest

import id3

FOLDER = Path(__file__).with_name("released")
SAID = json.loads((FOLDER / "models.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", SAID)
def test_a_released_model_opens_whole_and_answers_as_it_did(name):
    path, said = FOLDER / f"{name}.id3", SAID[name]
    model = id3.load(path)
    assert model.to_bytes() == path.read_bytes()
    assert model.rules() == said["rules"]
    for row, label, chances in said["answers"]:
        assert model.predict(row) == label
        assert model.predict_proba(row) == pytest.approx(dict(chances), abs=1e-6)
    assert model.explain(row) == said["explained"]


@pytest.mark.parametrize("name", SAID)
def test_a_board_gives_the_same_answers(name, board):
    board.add_module(Path(__file__).with_name("saved_model.py"))
    board.upload((FOLDER / f"{name}.id3").read_bytes(), "released.id3")
    rows, labels, _ = zip(*SAID[name]["answers"], strict=True)
    assert board.call("saved_model.answers", "released.id3", json.dumps(rows)) == list(labels)

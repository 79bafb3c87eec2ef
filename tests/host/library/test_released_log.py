"""A Learner's files as version 0.1.0 wrote them: with a cap, samples undone and a label forgotten."""

import json
import shutil
from pathlib import Path

import id3

RELEASED = Path(__file__).parent / "released"


def test_an_old_log_opens_whole_and_can_be_added_to(tmp_path):
    for name in ("taught.samples", "taught.id3"):
        shutil.copy(RELEASED / name, tmp_path)
    expected = json.loads((RELEASED / "taught.json").read_text())
    learner = id3.Learner(tmp_path / "taught")
    samples = [(row, label) for row, label in expected["samples"]]
    assert repr(list(learner.samples())) == repr(samples)
    assert learner.counts() == {"naïve": 20, "low": 19, 7: 19, True: 1}
    assert [learner.predict(row) for row, _ in samples] == expected["answers"]
    learner.teach([1 << 20, "new", 0.5], "more")
    assert list(id3.Learner(tmp_path / "taught").samples()) == [*samples, ([1 << 20, "new", 0.5], "more")]
    assert len(learner.train().labels) == 5

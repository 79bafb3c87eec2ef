"""The commands, from healthy rows to a model that notices faults."""

import json
import random
from pathlib import Path

import pytest
from click.testing import CliRunner

from id3host.cli import main


def run(*arguments, code=0):
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == code, result.output
    return result.stdout if code == 0 else result.output


def readings(count, level, seed):
    draw = random.Random(seed)
    return [f"{draw.gauss(50, 2):.1f},{draw.gauss(level, 1):.2f}" for _ in range(count)]


@pytest.fixture(autouse=True)
def pump(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("healthy.csv").write_text("\n".join(["heat,current", *readings(60, 10, 1), ""]))
    later = [f"{row},normal" for row in readings(50, 10, 2)] + [
        f"{row},anomaly" for row in readings(20, 25, 3)
    ]
    Path("later.csv").write_text("\n".join(["heat,current,state", *later, ""]))
    assert " states, " in run("train", "healthy.csv", "--no-label", "--false-alarms", "0.05", "-o", "m.id3")


def test_predict_and_eval_tell_faults_from_health():
    assert run("predict", "m.id3", "later.csv").split()[-20:] == ["anomaly"] * 20
    facts = json.loads(run("eval", "later.csv", "--model", "m.id3", "--json"))
    assert facts["caught"] == 1 and facts["false_alarms"] <= 0.1
    assert "caught        100.0% (20 of 20)" in run(
        "eval", "healthy.csv", "--no-label", "--test", "later.csv"
    )


def test_rows_with_no_label_are_scored_as_healthy():
    for how in ("--model", "m.id3"), ("--no-label", "--folds", "2"):
        said = run("eval", "healthy.csv", *how)
        assert "false alarms" in said and "of 60)" in said and "baseline" not in said


def test_other_labels_each_get_their_share_of_alarms():
    Path("named.csv").write_text(
        Path("later.csv").read_text().replace("anomaly", "jam").replace("normal", "ok")
    )
    assert "alarms for jam  100.0%" in run("eval", "named.csv", "--model", "m.id3", "--label", "state")


def test_a_label_is_not_silently_dropped():
    assert "--no-label" in run("train", "later.csv", "--false-alarms", "0.02", code=1)


def test_show_and_report_give_the_states():
    for style in "text", "rules", "svg", "dot":
        assert "current" in run("show", "m.id3", "--format", style)
    said = run("report", "healthy.csv", "--no-label", "--folds", "2", "-o", "page.html")
    page = Path("page.html").read_text(encoding="utf-8")
    assert "false alarms" in said and "False alarms" in page and "state 1" in page and "Baseline" not in page

"""The commands as users type them, in CPython and on the virtual board."""

import csv
import hashlib
import json
import random
import re
import signal
import statistics
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from sklearn import metrics

import id3
from id3.learn.options import OPTIONS
from id3host import runs, shipped
from id3host.cli import main
from id3host.files import open_training

DATASETS = shipped.datasets()
BOARD = ("--board", "virtual")
GENERATED = ("generated_train", "generated_validation", "generated_test")
TENNIS_TREE = """\
Outlook = Sunny :
| Humidity = High : No
| Humidity = Normal : Yes
Outlook = Overcast : Yes
Outlook = Rain :
| Wind = Weak : Yes
| Wind = Strong : No
"""
everywhere = pytest.mark.parametrize("where", [(), BOARD], ids=["cpython", "board"])


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, exit_code=0, input=None):
    result = CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result


def facts(*arguments):
    (line,) = run(*arguments, "--json").stdout.splitlines()
    return json.loads(line)


def failure(*arguments, exit_code=1):
    result = run(*arguments, exit_code=exit_code)
    assert result.stdout == ""
    return result.stderr.splitlines()[-1]


def rows_of(name):
    return list(csv.reader(DATASETS[name].read_text().splitlines()))


def save(name, rows):
    Path(name).write_text("".join(";".join(row) + "\n" for row in rows), encoding="utf-8")
    return name


def test_train_prints_the_tree_and_says_what_it_understood():
    result = run("train", "play_tennis")
    assert result.stdout == TENNIS_TREE
    assert "14 rows; label 'PlayTennis'" in result.stderr
    assert "Wind: categories Weak, Strong" in result.stderr


@pytest.mark.parametrize(
    ("reading", "learning"),
    [
        ({}, {}),
        ({"bins": 4}, {"algorithm": "id3", "undecided": "random", "seed": 3}),
        ({"ignore": "island", "categorical": "year"}, {"algorithm": "cart", "max_depth": 3}),
        ({"label": "island", "memory": 4096}, {"criterion": "gini", "split": "subset", "max_nodes": 7}),
        ({}, {"algorithm": "evolve", "generations": 2, "population": 6, "prefer": "accuracy"}),
        ({}, {"algorithm": "forest", "trees": 3, "seed": 1}),
    ],
)
def test_options_reach_the_library_on_both_runtimes(reading, learning):
    expected = id3.train(id3.read_csv(DATASETS["penguins"], **reading), **learning).to_bytes()
    flags = [
        part
        for name, value in (reading | learning).items()
        for part in ("--" + name.replace("_", "-"), value)
    ]
    for where in ((), BOARD):
        found = facts("train", "penguins", "-o", "model.id3", *flags, *where)
        assert Path("model.id3").read_bytes() == expected
        assert found["model_sha256"] == hashlib.sha256(expected).hexdigest()
        assert bool(found["heap_bytes"]) == bool(where)


@everywhere
def test_ctrl_c_keeps_evolutions_best_so_far(monkeypatch, where):
    asked = runs.training._StopRequest.asked

    def interrupt_once_asked(request):
        if not (answer := asked(request)):
            signal.raise_signal(signal.SIGINT)
        return answer

    monkeypatch.setattr(runs.training._StopRequest, "asked", interrupt_once_asked)
    endless = ("--algorithm", "evolve", "--generations", 10**6, "--patience", 10**6)
    run("train", "iris", "-o", "model.id3", *endless, *where)
    assert id3.evaluate(id3.load("model.id3"), DATASETS["iris"]).accuracy > 0.9
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_labels_can_be_integers():
    run("train", "generated_train", "--label-type", "int", "-o", "model.id3")
    assert sorted(id3.load("model.id3").labels) == [0, 1]
    expected = id3.evaluate(id3.load("model.id3"), DATASETS["generated_test"]).accuracy
    assert facts("eval", "generated_test", "--model", "model.id3", *BOARD)["accuracy"] == expected


@pytest.mark.parametrize("method", [(), ("--train-size", "30,100", "--repeats", 2), ("--test", "penguins")])
def test_a_board_scores_as_cpython_does(method):
    here, there = (facts("eval", "penguins", "--show-rows", *method, *where) for where in ((), BOARD))
    for key in (
        "accuracy",
        "scores",
        "confusion",
        "nodes",
        "decisions",
        "model_sha256",
        "data_sha256",
        "options",
    ):
        assert here[key] == there[key]
    assert (here["runtime"][:7], there["runtime"][:11]) == ("CPython", "MicroPython")
    assert there["train_ms"] > 0 and there["heap_bytes"] > 0 and there["board_id"] and there["firmware"]


def test_the_json_line_adds_up():
    found = facts("eval", "iris", "--folds", 5, "--seed", 4, "--show-rows")
    answers = {line: row[-1] for line, row in enumerate(rows_of("iris"), 1) if line > 1}
    assert {row["line"]: row["answer"] for row in found["decisions"]} == answers
    assert found["correct"] == sum(row["prediction"] == row["answer"] for row in found["decisions"])
    assert found["accuracy"] == pytest.approx(statistics.mean(found["scores"]))
    assert found["spread"] == pytest.approx(statistics.stdev(found["scores"]))
    assert found["data_sha256"] == hashlib.sha256(DATASETS["iris"].read_bytes()).hexdigest()
    assert found["options"] == {"folds": 5, "seed": 4}


def test_four_fifths_of_the_mushrooms_teach_the_rest():
    text = run(
        "eval", "mushroom", "--train-fraction", 0.8, "--repeats", 1, "--algorithm", "id3", *BOARD
    ).stdout
    assert "6499 training and 1625 test rows" in text
    assert "1625 correct, 0 wrong" in text


@everywhere
def test_a_model_answers_rows_matched_by_name(where):
    run("train", "penguins", "-o", "model.id3")
    header, *rows = rows_of("penguins")
    expected = [id3.load("model.id3").predict(row[:-1]) for row in rows]
    mixed = save("mixed.csv", [[cell.replace(".", ",") for cell in row[::-1]] for row in (header, *rows)])
    assert run("predict", "model.id3", mixed, *where).stdout.splitlines() == expected
    found = facts("eval", mixed, "--model", "model.id3", *where)
    assert found["correct"] == sum(label == row[-1] for label, row in zip(expected, rows, strict=True))


def test_a_deployed_model_answers_rows_from_a_pipe():
    run("train", "play_tennis", "-o", "tennis.id3")
    run("deploy", "tennis.id3", *BOARD)
    Path("tennis.id3").unlink()
    days = "Sunny,Hot,High,Weak\nRain,Cool,?,Weak\n"
    assert run("predict", ":tennis.id3", "-", *BOARD, input=days).stdout == "No\nYes\n"


@everywhere
def test_text_stays_text(where):
    words = ["'); import os #", 'é"\\n', "=1+1", "a,b", "鲸", "{0}%s"]
    rows = [["a;b", "it's"]] + [[word, word + "!"] for word in words]
    with open("odd.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    run("train", "odd.csv", "--algorithm", "id3", "-o", "odd.id3", *where)
    assert facts("predict", "odd.id3", "odd.csv", *where)["predictions"] == [word + "!" for word in words]


@everywhere
def test_a_stray_word_is_named_by_its_own_line(where):
    rows = [["Irises"], [], *rows_of("iris")]
    run("train", save("good.csv", rows), "-o", "model.id3")
    rows[40][3] = "wide"
    bad = save("bad.csv", rows)
    for command in (("eval", bad), ("predict", "model.id3", bad), ("eval", "iris", "--test", bad)):
        message = failure(*command, *where)
        assert re.match(r"id3: bad.csv, line 41\b.*petal_width.*'wide'", message)
    assert "1 missing" in run("train", bad, "--missing", "wide").stderr


def test_column_files_give_the_librarys_own_model():
    Path("days").mkdir()
    for name, codes in (("outlook", "2001122"), ("wind", "0010101"), ("outputs", "1001110")):
        Path(f"days/{name}.txt").write_text("\n".join(codes))
    levels = ("--levels", "outlook=sunny,overcast,rain", "--levels", "outputs=no,yes")
    run("train", "days", *levels, "--algorithm", "id3", "-o", "days.id3")
    table = id3.read_columns(
        ["days/outlook.txt", "days/wind.txt"],
        "days/outputs.txt",
        levels=[["sunny", "overcast", "rain"], None],
        labels=["no", "yes"],
    )
    assert Path("days.id3").read_bytes() == id3.train(table, algorithm="id3").to_bytes()
    assert facts("eval", "days", "--model", "days.id3")["accuracy"] == 1
    assert run("predict", "days.id3", "-", input="wind,outlook\n0,1\n0,sunny\n").stdout == "yes\nno\n"


@everywhere
def test_nightly_runs_have_exit_codes_of_their_own(where):
    result = run("eval", "iris", "--folds", 2, "--min-accuracy", "100%", "--json", *where, exit_code=3)
    assert json.loads(result.stdout)["accuracy"] < 1
    run("eval", "iris", "--folds", 2, "--min-accuracy", 0.8)
    slow = ("eval", "iris", "--train-size", 100, "--repeats", 10**6)
    assert "had not finished after 1 s" in failure(*slow, "--timeout", 1, *where, exit_code=4)


def write_log(rows=400):
    """Sensors that wander, under labels that come in stretches, from four people."""
    chance, levels, lines = random.Random(1), [0.0, 0.0], [["person", "x", "y", "state"]]
    for row in range(rows):
        levels = [level + chance.gauss(0, 1) for level in levels]
        if not row % 10:
            state = chance.choice("ab")
        lines.append([f"p{row % 4}", *(f"{level:.2f}" for level in levels), state])
    return save("log.csv", lines)


@everywhere
def test_a_log_is_noticed_and_a_useless_model_is_called_so(where):
    log = write_log()
    text = run("eval", log, "--folds", 4, "--beat-baseline", *where, exit_code=3).stdout
    assert "whole stretch" in text and "no better than the baseline" in text
    found = facts("eval", log, "--folds-by", "person", *where)
    assert (found["folds_by"], len(found["scores"]), found["test_rows"]) == ("person", 4, 100)


def test_the_figures_are_scikit_learns_and_each_has_a_gate():
    found = facts("eval", "penguins", "--max-depth", 1, "--show-rows")
    answers, said = zip(*[(row["answer"], row["prediction"]) for row in found["decisions"]], strict=True)
    assert found["balanced_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(answers, said))
    assert found["recall"] == list(metrics.recall_score(answers, said, labels=found["labels"], average=None))
    assert (found["baseline"], found["folds_by"]) == (152 / 344, "random")
    stump = ("eval", "penguins", "--max-depth", 1, "--folds", 2)
    run(*stump, "--min-accuracy", 0.7, "--min-balanced-accuracy", 0.6, "--beat-baseline")
    assert "balanced accuracy" in run(*stump, "--min-balanced-accuracy", 0.7, exit_code=3).stderr
    assert "recall of Chinstrap" in run(*stump, "--min-recall", 0.5, exit_code=3).stderr
    assert "does not apply" in run(*stump, "--min-r2", 0.5, exit_code=1).stderr


@everywhere
def test_a_number_is_predicted_and_scored(where):
    width = ("iris", "--label", "petal_width", *where)
    assert "is predicted as a number" in run("train", *width, "-o", "width.id3").stderr
    for method in (("--folds", 3), ("--model", "width.id3"), ("--test", "iris")):
        found = facts("eval", *width, *method, "--show-rows", "--min-r2", 0.9)
        answers, said = zip(*[(row["answer"], row["prediction"]) for row in found["decisions"]], strict=True)
        assert found["r2"] == pytest.approx(metrics.r2_score(answers, said), abs=1e-5)
        assert found["mae"] == pytest.approx(metrics.mean_absolute_error(answers, said), abs=1e-5)
        assert found["baseline"] == pytest.approx(0.658, abs=0.001)
    assert "always the mean" in run("eval", *width, "--folds", 2, "--max-mae", 0.01, exit_code=3).stdout


def test_the_kind_of_label_is_said_and_can_be_settled():
    years = ("penguins", "--label", "year", "--folds", 2)
    assert "--label-type float makes it a number" in run("eval", *years).stderr
    assert "r2" in facts("eval", *years, "--label-type", "float")
    assert "accuracy" in facts("eval", "iris", "--label", "petal_width", "--label-type", "text", "--folds", 2)
    run("train", "iris", "--no-label", "-o", "all.id3")
    assert len(id3.load("all.id3").columns) == 5


def test_each_budget_of_bytes_scores_as_that_option_does():
    forest = ("eval", "iris", "--folds", 2, "--algorithm", "forest")
    *smaller, whole = facts(*forest, "--by-size")["by_size"]
    assert len(smaller) > 1 and whole["max_bytes"] is None
    for point in smaller:
        found = facts(*forest, "--max-bytes", point["max_bytes"])
        assert found["accuracy"] == point["accuracy"]
        assert found["model_bytes"] == point["model_bytes"] <= point["max_bytes"]


def test_every_option_of_the_library_is_a_flag_and_is_named_as_one():
    listed = run("train", "--help").stdout
    assert all(f"--{name.replace('_', '-')} " in listed for name in OPTIONS)
    for where in ((), BOARD):
        assert "--trees needs --algorithm" in failure("train", "iris", "--trees", 3, *where)
    assert not id3.base.errors.as_flags
    weighed = id3.train(id3.read_csv(DATASETS["iris"]), class_weight={"virginica": 7.5})
    run("train", "iris", "--class-weight", "virginica=7.5", "-o", "model.id3", *BOARD)
    assert Path("model.id3").read_bytes() == weighed.to_bytes()


def test_all_cores_give_what_one_does(monkeypatch):
    alone = facts("eval", "penguins", "--folds", 4)
    monkeypatch.setattr(runs.trials, "_WORTH_SECONDS", -1)
    spread = facts("eval", "penguins", "--folds", 4)
    assert (spread["model_sha256"], spread["confusion"]) == (alone["model_sha256"], alone["confusion"])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"algorithm": "id3", "bins": 4},
        {"algorithm": "boost", "class_weight": "balanced"},
        {"label_type": "float"},
    ],
)
def test_a_board_with_no_room_to_read_gives_the_same_trees(monkeypatch, options):
    call = runs.runner.BoardRunner.call

    def without_a_reader(runner, job, *arguments, **hooks):
        if job in ("train", "score"):
            raise runs.runner.ShortOfMemory
        return call(runner, job, *arguments, **hooks)

    monkeypatch.setattr(runs.runner.BoardRunner, "call", without_a_reader)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    command = ("eval", "penguins", "--label", "year", "--folds", 2, "--show-rows", *flags)
    here, there = facts(*command), facts(*command, *BOARD)
    assert here["model_sha256"] == there["model_sha256"] and here["decisions"] == there["decisions"]


def test_a_small_heap_validates_a_large_table():
    mushroom = ("eval", "mushroom", "--folds", 2)
    assert facts(*mushroom, *BOARD, "--heap", "160k")["model_sha256"] == facts(*mushroom)["model_sha256"]


def test_no_deploy_leaves_an_empty_board_alone(monkeypatch):
    monkeypatch.setenv("ID3_VIRTUAL_IMAGE", str(Path("empty.img").resolve()))
    assert "run `id3 deploy` first" in failure("eval", "iris", "--no-deploy", *BOARD)
    assert "Installed id3" in run("train", "iris", *BOARD).stderr
    run("train", "iris", "--no-deploy", *BOARD)


@pytest.mark.parametrize("style", ["text", "indented", "questions", "rules"])
def test_show_prints_the_librarys_text(style):
    run("train", "play_tennis", "-o", "model.id3")
    expected = id3.load("model.id3").text(style, numbered=True)
    assert run("show", "model.id3", "--format", style, "--numbered").stdout == expected + "\n"


def test_show_draws_the_format_that_the_output_is_named_for():
    run("train", "play_tennis", "-o", "model.id3")
    run("show", "model.id3", "-o", "tree.png")
    assert Path("tree.png").read_bytes().startswith(b"\x89PNG")
    assert "Humidity" in run("show", "model.id3", "--format", "svg").stdout
    assert "2 more nodes" in run("show", "model.id3", "--format", "dot", "--most-nodes", 4).stdout


def test_gains_are_mitchells():
    root = {"Outlook": 0.246, "Humidity": 0.151, "Wind": 0.048, "Temperature": 0.029}
    sunny = {"Outlook": 0, "Humidity": 0.970, "Wind": 0.019, "Temperature": 0.570}
    assert facts("gains", "play_tennis")["gains"] == pytest.approx(root, abs=0.001)
    assert facts("gains", "play_tennis", "--node", 1)["gains"] == pytest.approx(sunny, abs=0.001)


@everywhere
def test_prune_reports_what_the_saved_trees_score(where):
    found = facts("prune", 10, *GENERATED, 1, "--seed", 2, "--tries", 5, "-o", "pruned.id3", *where)
    grown = id3.train(id3.read_csv(DATASETS[GENERATED[0]]), algorithm="id3")
    pruned = grown.prune(nodes=found["pruned"])
    assert len(found["pruned"]) == 10
    assert Path("pruned.id3").read_bytes() == pruned.to_bytes()
    assert found["tree"].startswith("XB = 0 :")
    for when, tree in (("before", grown), ("after", pruned)):
        for part in ("validation", "test"):
            assert found[when][part] == id3.evaluate(tree, DATASETS[f"generated_{part}"]).accuracy


def test_prune_handles_none_too_many_and_reduced_error():
    none = facts("prune", 0, *GENERATED, 0)
    assert (none["pruned"], none["after"], none["tree"]) == ([], none["before"], None)
    assert "nodes can be pruned, not 999" in run("prune", 999, *GENERATED, 0).stderr
    assert (
        facts("prune", "reduced-error", *GENERATED, 0)["after"]["nodes"] == 11
    )  # the rule that made the data


@pytest.mark.parametrize(
    ("arguments", "exit_code", "message"),
    [
        ("train mine.csv -o mine.csv", 1, "mine.csv is an input of this command"),
        ("train mine.csv -o absent/model.id3", 1, "there is no folder absent"),
        ("eval iris --test absent.csv", 1, "absent.csv: there is no such file"),
        ("eval iris --test play_tennis", 1, "there is no column petal_"),
        ("eval iris --train-size 150", 1, "150 training rows of 150 leave nothing"),
        ("eval iris --heap 160k", 1, "--heap sizes only the virtual board"),
        ("predict mine.csv iris", 1, "mine.csv: "),
        ("predict :model.id3 iris", 1, "say which with --board"),
        ("eval iris --folds 3 --test iris", 2, "different ways to test"),
        ("eval iris --repeats 3", 2, "--repeats needs"),
        ("eval iris --model m.id3 --max-depth 2", 2, "--max-depth is for training"),
        ("eval iris --min-accuracy 95", 2, "not a share such as 0.95 or 95%"),
    ],
)
def test_a_mistake_is_named(arguments, exit_code, message):
    Path("mine.csv").write_text("a,b\n1,x\n2,y\n")
    assert message in failure(*arguments.split(), exit_code=exit_code)
    assert Path("mine.csv").read_text() == "a,b\n1,x\n2,y\n"


def test_one_runner_serves_several_runs():
    with open_training("iris") as data, runs.open_runner("virtual") as runner:
        stump, deeper = (runs.train(runner, data, {"max_depth": depth}) for depth in (1, 2))
        assert runs.score_model(runner, stump, data).result.correct == 100
        assert runs.score_model(runner, deeper, data).result.correct == 144


@pytest.mark.parametrize(
    ("demo", "line"),
    [
        ("column_files", "Codes 2, 0, 1 (rainy, high, strong): no"),
        ("rules", "IF Outlook = Overcast THEN Out or In? = Out (4 of 4 rows)"),
        ("mushrooms", "100.0% accurate: 1625 correct, 0 wrong"),
        ("fruit", "['orange', 140] -> orange 50%, peach 50%"),
        ("pruning", "[1] XB = 0 :"),
    ],
)
def test_each_sources_demo_runs_on_a_board(demo, line):
    done = subprocess.run(
        [sys.executable, "-m", "id3host.demo", demo], capture_output=True, text=True, check=True
    )
    assert line in done.stdout.splitlines()

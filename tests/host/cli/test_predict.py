"""`id3 predict` prints one line for each row, from a file or as a feed sends them."""

import contextlib
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

import id3
from id3host.cli import main

COMMAND = [sys.executable, "-m", "id3host"]
NAMES = "grade,size,weight"
ROWS = ["Good,2,1", "Poor,9,1", "Average,2,1", "Good,9,8"]


def run(*arguments, code=0, **options):
    result = CliRunner().invoke(main, list(arguments), catch_exceptions=False, **options)
    assert result.exit_code == code, result.output
    return result


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [
        f"{grade},{size} cm,{weight},{grade[0]}{size > 5:d}{weight > 5:d}"
        for grade in ("Good", "Average", "Poor")
        for size in (2, 9)
        for weight in (1, 8)
    ]
    (tmp_path / "train.csv").write_text("\n".join([NAMES + ",kind", *rows, *rows]))
    run("train", "train.csv", "--algorithm", "id3", "-o", "m.id3")
    return id3.load("m.id3")


@pytest.fixture(params=["file", "standard input"])
def predict(request, tmp_path):
    def predict(lines, *options, model="m.id3", code=0):
        (tmp_path / "rows.csv").write_text(text := "\n".join(lines) + "\n")
        return run(
            "predict", model, "rows.csv" if request.param == "file" else "-", *options, input=text, code=code
        )

    return predict


@pytest.mark.parametrize("header", [[NAMES], []])
@pytest.mark.parametrize("at", [0, 2, 4])
@pytest.mark.parametrize(
    "odd", [",,", " , , ", "Average,,", "Total,9,8", "Suny,,", ",9,", "#1,9,8", "Good,2,1"]
)
def test_every_row_is_answered(model, predict, header, at, odd):
    rows = [*ROWS[:at], odd, *ROWS[at:]]
    expected = [model.predict([cell.strip() or None for cell in row.split(",")]) for row in rows]
    assert predict(header + rows).stdout.splitlines() == expected


@pytest.mark.parametrize("header", [[NAMES], []])
@pytest.mark.parametrize("at", [0, 2, 4])
@pytest.mark.parametrize("damaged", ["Good", "Good,2", "Good,2,1,7,7"])
def test_a_damaged_row_keeps_its_place(predict, header, at, damaged):
    expected = ["G00", "P10", "A00", "G11"]
    result = predict([*header, *ROWS[:at], damaged, *ROWS[at:]])
    assert result.stdout.splitlines() == [*expected[:at], "?", *expected[at:]]
    assert f"line {at + 1 + len(header)} '{damaged}'" in result.stderr


def test_a_message_is_no_row(predict):
    found = json.loads(
        predict(["starting up", NAMES, ROWS[0], "sensor lost", "Good", ROWS[1]], "--json").stdout
    )
    assert (found["predictions"], found["lines"]) == (["G00", None, "P10"], [3, 5, 6])


def test_an_empty_line_is_a_row_where_there_is_one_column(tmp_path, predict):
    (tmp_path / "one.csv").write_text("x,kind\n1,low\n2,low\n8,high\n9,high\n?,none\n")
    run("train", "one.csv", "--algorithm", "id3", "-o", "one.id3")
    assert predict(["x", "1", "", '""', "9", ""], model="one.id3").stdout == "low\nnone\nnone\nhigh\n"


def test_only_the_unit_that_was_learned_is_taken(predict):
    assert predict([NAMES, "Good,9 cm,1", "Good,2cm,1", "Good,9,1"]).stdout == "G10\nG00\nG10\n"
    for rows in (["Good,40 mm,1"], ["Good,4 cm,1", "Good,40mm,1"]):
        message = predict([NAMES, *rows], code=1).stderr
        assert f"line {len(rows) + 1}, column size" in message and "learned this column in cm" in message
    assert "learned them in cm" in predict([NAMES, "-,mm,kg", *ROWS], code=1).stderr


def test_a_category_never_seen_gets_a_note(predict):
    assert "column grade, line 3: Godo is a category that" in predict([NAMES, "good,2,1", "Godo,2,1"]).stderr
    assert predict([NAMES, "good,2,1", ",2,1"]).stderr == ""


def test_errors_name_standard_input():
    for command in (("train", "-"), ("predict", "m.id3", "-")):
        rows = [NAMES + ",kind", *(f"Good,{n},{n},k{n % 2}" for n in range(30)), "Good,big,1,k0"]
        assert run(*command, input="\n".join(rows), code=1).stderr.startswith("id3: standard input, line 32")


def test_a_live_feed_is_answered_line_by_line():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        ThreadPoolExecutor() as pool,
        subprocess.Popen([*COMMAND, "predict", "m.id3", "-"], **pipes) as process,
    ):
        for lines, answer in (
            (["MPY: soft reboot", NAMES, ROWS[0]], "G00"),
            (["lost it", ROWS[1]], "P10"),
            ([",9"], "?"),
        ):
            for line in lines:
                print(line, file=process.stdin, flush=True)
            waiting = pool.submit(process.stdout.readline)
            try:
                assert waiting.result(60) == answer + "\n"
            except TimeoutError:
                process.kill()
                raise
    assert process.returncode == 0


@pytest.mark.parametrize(
    ("text", "cause"), [(b"1,2,a\n", "1,000,000 rows"), (b"1,2,", "too long"), (b"\n", "empty")]
)
def test_input_without_end_is_refused(text, cause):
    with subprocess.Popen(
        [*COMMAND, "train", "-"], stdin=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0
    ) as process:
        with contextlib.suppress(BrokenPipeError):
            for _ in range(2000):
                process.stdin.write(text * 10_000)
            process.kill()
        message = process.stderr.read().decode()
    assert process.returncode == 1 and "standard input" in message and cause in message


@pytest.mark.parametrize("cell", ["1.2.x", "4 mm"])
def test_a_fault_in_a_folder_names_its_file(tmp_path, cell):
    (tmp_path / "poses").mkdir()
    for name in ("flat", "side", "up"):
        cells = [cell if (name, row) == ("side", 7) else f"{row} cm" for row in range(30)]
        (tmp_path / "poses" / f"{name}.csv").write_text("x,y\n" + "".join(f"1,{each}\n" for each in cells))
    assert "side.csv, line 9, column y" in run("train", "poses", code=1).stderr


def test_a_word_where_a_model_predicts_a_number_is_placed(tmp_path):
    id3.train(id3.Table(["x", "y"], [[1, 0.5], [2, 1.5]])).save("number.id3")
    (tmp_path / "later.csv").write_text("x,y\n1,0.5\n2,high\n")
    assert "later.csv, line 3, column y" in run("eval", "later.csv", "--model", "number.id3", code=1).stderr

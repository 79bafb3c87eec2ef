"""Every exported form of a model answers as the library does."""

import csv
import json
import math
import struct
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from random_models import as_inputs, boosted, random_model, random_rows, regression
from toolchains import build_core, float_routines, needs_compilers, needs_uno, run_c, run_sketch

import id3
from id3.columns import NUMBER
from id3host import shipped
from id3host.cli import main
from id3host.export import to_arduino, to_c, to_mpy, to_python
from id3host.export.c import Header
from id3host.export.c_text import model_name
from id3host.export.viper import ARCHITECTURES

AWKWARD = [
    "bruises?", "int", "a-b", "a_b", "2nd", "größe", "*/", "/*", 'say "hi"', "it's", "two\nlines", "back\\",
    "??/", "温度", "NAN", "HIGH", "row", "noise", "%s", "{0}", "$name", '"""', "\u202e", "linux", "min",
]  # fmt: skip


def dataset(name, **options):
    path = shipped.datasets()[name]
    tree = id3.train(id3.read_csv(str(path)), **options)
    with open(path, newline="") as file:
        rows = list(csv.reader(file))[1:]

    def cell(column, text):
        return None if text in ("", "?", "NA") else float(text) if column.kind == NUMBER else text

    return tree, [list(map(cell, tree.columns, row)) for row in rows[:: 1 + len(rows) // 150]]


def awkward():
    """Each of those words as a column's name, as a category and as a label."""
    rows = [
        [AWKWARD[(at + step) % len(AWKWARD)] for step in range(len(AWKWARD))] for at in range(len(AWKWARD))
    ]
    table = id3.Table([*AWKWARD, "*/ label"], [[*row, row[0]] for row in rows])
    return id3.train(table, algorithm="cart"), rows


def generated(seed, count=150, **shape):
    tree = random_model(seed, **shape)
    return tree, random_rows(tree, count, seed)


def valued(tree):
    return tree, random_rows(tree, 100)


def petal_width(**options):
    """From iris's other columns, the species among them."""
    table = id3.read_csv(str(shipped.datasets()["iris"]), label=3, label_type=float)
    return valued(id3.from_bytes(id3.train(table, **options).to_bytes()))


def healthy_penguins():
    """With a high share of false alarms, so that many rows lie near the limit."""
    _, rows = dataset("penguins", max_depth=0)
    table = id3.read_csv(str(shipped.datasets()["penguins"]), label=False, ignore=["species"])
    tree = id3.train(table, algorithm="anomaly", false_alarms=0.3, max_nodes=3)
    return tree, rows + random_rows(tree, 40)


def many_scores():
    """More totals than viper has local variables for, most of them below zero."""
    tree = boosted(3, 130, range(120))
    tree.answer.numbers = [64, *(-3 * (label % 7) for label in range(120))]
    return tree, random_rows(tree, 30)


CASES = {
    "play_tennis": lambda: dataset("play_tennis", algorithm="id3"),
    "iris in ranges": lambda: dataset("iris", algorithm="id3"),
    "penguins": lambda: dataset("penguins", algorithm="cart"),
    "penguins, a forest": lambda: dataset("penguins", algorithm="forest"),
    "mushroom in subsets": lambda: dataset("mushroom", algorithm="cart", split="subset"),
    "awkward words": awkward,
    "a lone leaf": lambda: generated(1, 3, nodes=1),
    "every node": lambda: generated(2, nodes=200),
    "hard votes": lambda: generated(3, nodes=20, trees=12, labels=(7, -2, 300)),
    "soft votes": lambda: generated(4, nodes=20, trees=6, soft=True),
    "255 labels": lambda: generated(11, 60, nodes=20, trees=3, labels=range(1000, 1255)),
    "deep": lambda: generated(5, 40, nodes=1000, deep=True, labels=(True, False)),
    "thousands of nodes": lambda: generated(6, 400, nodes=3000),
    "a lean tree": lambda: dataset("penguins", algorithm="cart", max_bytes=220),
    "a lean forest": lambda: dataset("penguins", algorithm="forest", max_bytes=400),
    "boosted, two classes": lambda: valued(boosted(1, 9, (5, -1))),
    "boosted, three classes": lambda: dataset("penguins", algorithm="boost", trees=8),
    "boosted, 120 classes": many_scores,
    "a number from a tree": lambda: valued(regression(1)),
    "a number from a leaf": lambda: petal_width(max_depth=0),
    "a number from a forest": lambda: valued(regression(2, 7)),
    "a number, boosted": lambda: petal_width(algorithm="boost", trees=12),
    "anomalies": healthy_penguins,
}


@pytest.fixture(scope="module", params=CASES)
def case(request):
    tree, rows = CASES[request.param]()
    return tree, rows, [tree.predict(row) for row in rows]


def on_the_board(tree, expected):
    """A board's floats may have 32 bits."""
    return expected if tree.labels else pytest.approx(expected, rel=1e-6)


@pytest.fixture(scope="module")
def core(tmp_path_factory):
    return build_core(tmp_path_factory.mktemp("core"))


@pytest.fixture(scope="module")
def runner(board):
    board.add_module(Path(__file__).with_name("exported_on_board.py"))

    def answers(function, rows):
        plain = [
            [struct.pack("<f", each) if isinstance(each, float) else each for each in row] for row in rows
        ]
        batches, found = iter([plain[at : at + 10] for at in range(0, len(plain), 10)]), []
        board.restart()
        board.call(
            f"exported_on_board.{function}",
            "exported",
            on_event=lambda got: found.extend(got) or next(batches, None),
        )
        board.remove("exported.mpy")
        return found

    return answers


def imported(source):
    names = {}
    exec(source, names)
    return names["predict"]


def skip_if_too_large(board, tree):
    if 100 * tree.node_count > board.info.heap // 2:
        pytest.skip("too large for this board")


def test_python_agrees(case):
    tree, rows, expected = case
    predict = imported(to_python(tree))
    assert [predict(row) for row in rows] == expected
    names = [column.name for column in tree.columns]
    assert [predict(dict(zip(names, row, strict=True))) for row in rows] == expected


def test_python_agrees_on_the_board(case, board, runner, tmp_path):
    tree, rows, expected = case
    skip_if_too_large(board, tree)
    (tmp_path / "exported.py").write_text(to_python(tree), encoding="utf-8")
    board.add_module(tmp_path / "exported.py")
    assert runner("python_answers", rows) == on_the_board(tree, expected)


def test_python_reads_raw_values_as_the_library_does():
    tree = random_model(7, 40, trees=9)
    predict = imported(to_python(tree))
    numbers = ["2.5", " -3 ", "", "?", "NA", "nan", 1e39, -(10**400), 16777217, 0.1 + 0.2, True, 5e-46]
    others = [" RED ", "green", "a", "A", "?", "", float("nan"), 1, 2.0, 10, 3.5, "FAST", "T7", True]
    for row in random_rows(tree, 12):
        for at, column in enumerate(tree.columns):
            for value in others if column.kind else numbers:
                changed = [*row[:at], value, *row[at + 1 :]]
                assert predict(changed) == tree.predict(changed), (column.name, value)
    for bad, text in ([1], "8 values"), ({"level": 1}, "has no"), (["tall", *row[1:]], "'level' cannot take"):
        with pytest.raises(ValueError, match=text):
            predict(bad)


def native_answers(board, runner, tree, rows, typecode, missing=None, function="native_answers"):
    if not board.info.architecture:
        pytest.skip("the board has no native code")
    skip_if_too_large(board, tree)
    board.upload(to_mpy(tree, board.info.architecture, typecode, missing).content, "exported.mpy")
    return runner(function, [as_inputs(tree, row, missing) for row in rows])


def test_straight_line_viper_agrees(case, board, runner):
    tree, rows, expected = case
    if not tree.labels:  # a float takes heap, so the board asks for `scaled`
        expected = [round(number / 10.0**tree.answer.exponent) for number in expected]
    assert native_answers(board, runner, tree, rows, "f") == expected


@pytest.mark.parametrize(
    ("typecode", "missing"), [("h", None), ("H", None), ("i", None), ("h", -1), ("i", 77)]
)
def test_straight_line_viper_agrees_on_integers(board, runner, typecode, missing):
    tree = random_model(8, 30, trees=7)
    rows = random_rows(tree, 300, 1, typecode, missing is not None)
    rows = [[None if value == missing else value for value in row] for row in rows]
    assert native_answers(board, runner, tree, rows, typecode, missing) == [tree.predict(row) for row in rows]


def test_the_walker_agrees(case):
    tree, rows, expected = case
    inputs, predict = tree.predictor("f")
    for row, label in zip(rows, expected, strict=True):
        for at, value in enumerate(as_inputs(tree, row)):
            inputs[at] = value
        assert predict() == label


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_large_module_compiles_for_each_architecture(architecture):
    module = to_mpy(random_model(9, 600), architecture)
    assert to_mpy(random_model(9, 3, trees=2, labels=range(255)), architecture).content
    assert to_mpy(boosted(9), architecture).content != to_mpy(regression(9, 5), architecture).content
    assert module.content.startswith(b"M\x06")
    assert len(module.content) < module.ram < len(module.content) + 4000


def c_answers(folder, tree, header, rows, form="", absent="NAN"):
    """For each row, what the functions of one form give: a number, or a label and the probabilities."""

    def value(at, raw):
        if tree.columns[at].kind:
            return "model_missing" if raw is None else str(tree.code(at, raw))
        return str(absent) if raw is None else repr(raw if form else float(raw)).replace("inf", "INFINITY")

    table = ",\n".join(f"{{{', '.join(map(value, range(len(row)), row))}}}" for row in rows)
    row, answer = "rows[n]", "model_int16_predict(rows[n])"
    if not form:
        fields = Header(tree, "model").names.fields
        row, answer = "&rows[n]", f"model({', '.join(f'rows[n].{field}' for field in fields)})"
    show = f'printf("%.17g|", {answer});'
    if tree.algorithm == "anomaly":
        score = (
            f"(double)model_int16_distance({row}) / model_limit" if form else f"(double)model_score({row})"
        )
        show = f'printf("%s~%.9g|", model_label({answer}), {score});'
    elif tree.labels:
        show = f"""{"uint16_t" if form else "float"} shares[model_labels];
            model_{form}probabilities({row}, shares);
            printf("%s", model_label({answer}));
            for (int at = 0; at < model_labels; at++) {{
                printf("~%s~%f", model_label(model_label_at(at)), shares[at] / {1e4 if form else 1.0});
            }}
            printf("|");"""
    rows_are = f"int16_t rows[][{len(tree.columns)}]" if form else "model_row rows[]"
    (folder / "model.h").write_text(header, encoding="utf-8")
    program = f"""#include <stdio.h>\n#include "model.h"\n#include "model.h"
        static const {rows_are} = {{{table}}};
        int main(void) {{ for (int n = 0; n < {len(rows)}; n++) {{ {show} }} }}"""
    return [
        each.split("~") for each in run_c(folder, program, ["c", "c++"][: 1 if form else 2]).split("|")[:-1]
    ]


def check_c(tree, rows, printed, error):
    for row, (answer, *shares) in zip(rows, printed, strict=True):
        if not tree.labels:
            assert float(answer) == tree.predict(row)
            continue
        assert answer == str(tree.predict(row))
        if tree.algorithm == "anomaly":
            assert float(shares[0]) == pytest.approx(tree.anomaly_score(row), rel=1e-6)
            continue
        found = tree.predict_proba(row)
        assert shares[::2] == list(map(str, tree.labels))
        assert (
            max(abs(float(s) - found.get(n, 0)) for n, s in zip(tree.labels, shares[1::2], strict=True))
            < error
        )


@needs_compilers
def test_c_agrees(case, tmp_path):
    tree, rows, _ = case
    check_c(tree, rows, c_answers(tmp_path, tree, to_c(tree), rows), 2e-6)


@needs_compilers
def test_c_agrees_on_16_bit_integers(case, tmp_path):
    tree = case[0]
    missing = (None, -32768, 0, 50)[tree.node_count // 2 % 4]
    rows = random_rows(tree, 60, 1, "h", missing is not None)
    rows = [[None if value == missing else value for value in row] for row in rows]
    check_c(tree, rows, c_answers(tmp_path, tree, to_c(tree, missing=missing), rows, "int16_", missing), 1e-4)


@needs_compilers
@pytest.mark.parametrize("unit", [1, 1000, 65535, 65536, (1 << 28) - 1])
def test_whole_probabilities_hold_for_any_unit(unit, tmp_path):
    gaps = sorted({min(unit * step // 37, 1 << 29) for step in range(700)})
    program = f"""#include <stdio.h>\n{to_c(boosted(1))}
        static const int32_t gaps[] = {{{", ".join(map(str, gaps))}}};
        int main(void) {{ for (int n = 0; n < {len(gaps)}; n++) {{
            int32_t totals[] = {{9 - gaps[n], 9}};
            uint16_t shares[2];
            id3_whole_softmax(totals, 2, {unit}, shares);
            printf("%d ", shares[1]);
        }} }}"""
    exact = [10000 / (1 + math.exp(-gap / unit)) for gap in gaps]
    assert list(map(int, run_c(tmp_path, program, ["c"]).split())) == pytest.approx(exact, abs=1)


def write(library, folder):
    for path, text in library.files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    return folder


@needs_uno
def test_an_uno_agrees(case, core, tmp_path):
    tree, rows, expected = case
    if tree.node_count > 2000 or len(tree.roots) > 100:  # about the most that an Uno's flash holds
        tree, rows = valued(boosted(3, 40)) if tree.answer else generated(6, nodes=2100)
        expected = [tree.predict(row) for row in rows]
    library = to_arduino(tree, "checked", [[*row, label] for row, label in zip(rows, expected, strict=True)])
    assert library.rows >= min(len(rows), 20)
    check_flawless(tree, library, run_sketch(write(library, tmp_path / "library"), core, tmp_path))


def check_flawless(tree, library, lines):
    if tree.labels:
        assert lines[-1] == f"Correct = {library.rows} | Wrong = 0"
    else:
        assert float(lines[-1].removeprefix("Mean absolute error = ")) == 0


@needs_uno
@pytest.mark.parametrize(
    "name", ["penguins", "hard votes", "soft votes", "boosted, two classes", "a number, boosted", "anomalies"]
)
def test_16_bit_integers_need_no_floating_point_on_an_uno(name, core, tmp_path):
    tree, _ = CASES[name]()
    library = to_arduino(tree, "whole", typecode="h", missing=-1)
    sketch = "examples/validate/validate.ino"
    if tree.labels and name != "anomalies":  # the decision is spoiled unless its probability is the greatest
        library.files[sketch] = library.files[sketch].replace(
            "    score(",
            """uint16_t shares[whole_labels], most = 0, own = 0;
            whole_int16_probabilities(testCase.row, shares);
            for (int at = 0; at < whole_labels; at++) {
                most = max(most, shares[at]);
                if (whole_label_at(at) == modelDecision) own = shares[at];
            }
            modelDecision += own != most || most < id3_certain / whole_labels || most > id3_certain;
            score(""",
        )
    check_flawless(tree, library, run_sketch(write(library, tmp_path / "library"), core, tmp_path))
    assert not float_routines(tmp_path / "sketch.elf")


@needs_uno
def test_the_sketch_prints_numbers_and_their_error(core, tmp_path):
    table = id3.Table(["x", "y"], [[0.5, -0.05], [1.5, 12.5]] * 9, label_type=float)
    library = to_arduino(id3.train(table, algorithm="cart"), "line", [[0, -0.05], [2, 14]])
    assert run_sketch(write(library, tmp_path / "library"), core, tmp_path) == [
        "Decision = -0.050 | Answer = -0.050",
        "Decision = 12.500 | Answer = 14.000",
        "Mean absolute error = 0.750",
    ]
    assert float_routines(tmp_path / "sketch.elf")


@pytest.mark.parametrize(
    ("value", "text"), [(2.5, "2.5 for 'x'"), (40000, "not a 16-bit"), (None, "lacks 'x'")]
)
def test_a_16_bit_sketch_refuses_other_numbers(value, text):
    tree = id3.train(id3.Table(["x", "y"], [[1, "a"], [2, "b"]]), algorithm="cart")
    with pytest.raises(ValueError, match=text):
        to_arduino(tree, test=[[value, "a"]], typecode="h")


def test_a_native_module_gives_a_number_as_a_float_too(board, runner):
    tree, rows = valued(regression(3, 4))
    found = native_answers(board, runner, tree, rows, "f", function="float_answers")
    assert found == on_the_board(tree, [tree.predict(row) for row in rows])


def export(*words, code=0):
    result = CliRunner().invoke(main, ["export", *map(str, words)], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


@pytest.fixture
def tennis(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dataset("play_tennis", algorithm="id3")[0].save("play_tennis.id3")
    return "play_tennis.id3"


@needs_uno
def test_the_sketch_prints_each_decision_and_the_score(tennis, core, tmp_path):
    Path("days.csv").write_text(
        "Wind,Outlook,Temperature,Humidity,PlayTennis\n"
        "Weak,Sunny,Hot,High,No\nStrong,Rain,Mild,High,Yes\nWeak,Overcast,Cool,?,Perhaps\n"
    )
    assert "all 3 test rows" in export(tennis, "--to", "arduino", "-o", "library", "--test", "days.csv")
    assert run_sketch(tmp_path / "library", core, tmp_path) == [
        "Decision = No | Answer = No",
        "Decision = No | Answer = Yes",
        "Decision = Yes | Answer = Perhaps",
        "Correct = 1 | Wrong = 2",
    ]


@needs_uno
def test_the_sketch_fits_an_uno_with_no_test_file_or_a_large_one(core, tmp_path):
    tree, _ = dataset("mushroom", algorithm="id3")
    for test in None, shipped.datasets()["mushroom"]:
        library = to_arduino(tree, "mushroom", test)
        lines = run_sketch(write(library, tmp_path / "library"), core, tmp_path)
        assert lines[-1] == f"Correct = {library.rows} | Wrong = 0"
    assert 400 < library.rows < library.rows_given == 8124


@needs_compilers
def test_column_files_keep_their_codes_and_noise_decides_only_undecided_branches(tmp_path):
    for name, codes in {"sky": "2200", "wind": "0101", "go": "1001"}.items():
        (tmp_path / f"{name}.txt").write_text("\n".join(codes))
    levels = [["clear", "grey", "wet"], ["calm", "gale"]]
    table = id3.read_columns(
        [tmp_path / "sky.txt", tmp_path / "wind.txt"], tmp_path / "go.txt", None, levels, ["no", "yes"]
    )
    tree = id3.train(table, algorithm="id3")
    write(to_arduino(tree, "walk"), tmp_path)
    program = """#include <stdio.h>
        #include "src/walk.h"
        int main() {
            printf("%d%d%d ", walk_sky_wet, walk_wind_gale, walk_go_yes);
            printf("%d%d%d ", walk(2, 0), walk(2, 0, 0), walk(2, 0, 1));
            printf("%d%d%d", walk(1, 0), walk(1, 0, 1022), walk(1, 0, 1023));
        }"""
    usual = tree.labels.index(tree.predict([1, 0]))
    assert run_c(tmp_path, program, ["c++"]) == f"211 111 {usual}01"


@needs_compilers
def test_whole_number_labels_are_returned_as_themselves_and_arrays_are_taken(tmp_path):
    table = id3.Table(["x", "y", "digit"], [[1, 5, "7"], [2, 5, "3"]])
    (tmp_path / "digit.h").write_text(to_c(id3.train(table, algorithm="cart"), "digit"))
    program = """#include <stdio.h>
        #include "digit.h"
        int main(void) { const float row[] = {2, 0}; printf("%d %d", digit(1, 5), digit_array(row)); }"""
    assert run_c(tmp_path, program) == "7 3"


@needs_compilers
def test_any_file_name_can_name_a_model(tmp_path):
    tree, _ = dataset("iris", algorithm="cart", max_depth=1)
    texts = [
        "int",
        "2nd try",
        "größe",
        "温度",
        "log",
        "main",
        "NAN",
        "size_t",
        "my-model.v2",
        "printf",
        "Iris",
    ]
    names = [model_name(text) for text in texts]
    assert names[1:4] == ["model_2nd_try", "grosse", "model"]
    program = "#include <stdio.h>\n#include <stdlib.h>\n" + "".join(to_c(tree, text) for text in texts)
    program += 'int main(void) { printf("%d", ' + " + ".join(f"{name}(9, 9, 9, 9)" for name in names) + "); }"
    assert run_c(tmp_path, program) == str(len(texts))


def test_the_command_writes_each_kind(tennis):
    assert "play_tennis()" in export(tennis, "--to", "c", "-o", "any.h")
    assert (
        "int play_tennis(int outlook, int temperature, int humidity, int wind)" in Path("any.h").read_text()
    )
    export(tennis, "--to", "python", "-o", "tennis.py")
    assert imported(Path("tennis.py").read_text())(["Rain", "Hot", "High", "Strong"]) == "No"
    facts = json.loads(export(tennis, "--to", "mpy", "--arch", "armv6m", "-o", "tennis.mpy", "--json"))
    assert facts["ram_bytes"] > Path("tennis.mpy").stat().st_size
    export(tennis, "--to", "arduino", "-o", "tennis.zip")
    assert sorted(zipfile.ZipFile("tennis.zip").namelist()) == [
        "play_tennis/examples/validate/validate.ino",
        "play_tennis/library.properties",
        "play_tennis/src/play_tennis.h",
    ]


def test_a_library_replaces_only_its_own_earlier_export(tennis):
    for _ in range(2):
        export(tennis, "--to", "arduino", "-o", ".")
    assert Path("play_tennis/src/play_tennis.h").is_file()
    Path("play_tennis/library.properties").write_text("name=play_tennis\nauthor=me\n")
    assert "holds something else" in export(tennis, "--to", "arduino", "-o", "play_tennis", code=1)
    assert "author=me" in Path("play_tennis/library.properties").read_text()


@pytest.mark.parametrize(
    ("words", "code", "text"),
    [
        ("--to c -o play_tennis.id3", 1, "is an input"),
        ("--to c -o a.h --typecode h", 2, "--typecode does not apply to --to c"),
        ("--to mpy -o a.mpy --arch x64 --missing -1", 2, "--missing-input"),
        ("--to c -o a.h --missing-input 40000", 1, "from -32768 to 32767"),
        ("--to arduino -o a --typecode i", 1, "must be 'f' or 'h'"),
        ("--to mpy -o a.py --arch x64", 1, "only from a .mpy file"),
        ("--to mpy -o a.mpy --arch x64 --board virtual", 2, "not both"),
        ("--to mpy -o a.mpy --arch x64 --missing-input 0", 1, "is the number for 'Sunny'"),
        ("--to arduino -o a --test iris", 1, "there is no column"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(tennis, words, code, text):
    before = Path(tennis).read_bytes()
    assert text in export(tennis, *words.split(), code=code)
    assert [(path.name, path.read_bytes()) for path in Path().iterdir()] == [(tennis, before)]

"""Files as people save them come out as the clean file they were made from."""

import csv
import io
import random
import re

import openpyxl
import pytest

from id3host import shipped
from id3host.files import Column, FileError, Format, Roles, Wanted, locate, open_matching, open_training

SAMPLES = {name: shipped.datasets()[name].read_text("utf-8") for name in ("play_tennis", "iris", "penguins")}
TENNIS, IRIS = SAMPLES["play_tennis"], SAMPLES["iris"]


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def cleaned(path, roles=None, **form):
    with open_training(path, roles or Roles(), Format(**form)) as data:
        return data.path.read_text("utf-8")


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))


def each_line(text, change):
    return "".join(change(line) + "\n" for line in text.splitlines())


def body(text):
    return text.partition("\n")[2]


def commas(text):
    return "," * text.splitlines()[0].count(",")


SAME_TABLE = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "utf-16 without bom": lambda text: text.encode("utf-16-le"),
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "aligned by spaces": lambda text: each_line(text, lambda line: "  " + line.replace(",", "   ")),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted decimal commas": lambda text: re.sub(r"(\d+)\.(\d+)", r'"\1,\2"', text),
    "all quoted": lambda text: each_line(text, lambda line: '"' + line.replace(",", '","') + '"'),
    "space after commas": lambda text: text.replace(",", ", "),
    "trailing separator": lambda text: each_line(text, lambda line: line + ","),
    "leading empty column": lambda text: each_line(text, lambda line: "," + line),
    "empty rows": lambda text: "\n" + text.replace("\n", f"\n\n{commas(text)}\n  \n"),
    "blank for missing": lambda text: text.replace("?", ""),
    "title": lambda text: f"Results, spring\n\n{text}",
    "padded title": lambda text: f"Results{commas(text)}\nYear:,2024{commas(text)[1:]}\n{text}",
    "group names": lambda text: f"Inputs,,Other{commas(text)[3:]},Output\n{text}",
    "comments": lambda text: "# Logged by the board\n" + text.replace("\n", "\n# restarted\n", 3),
    "commented header": lambda text: "# " + text,
    "repeated header": lambda text: text.replace("\n", "\n" + text.splitlines()[0] + "\n", 4),
    "row of totals": lambda text: f"{text}Total{commas(text)}7\n",
    "row without a label": lambda text: f"{text}1{commas(text)}\n",
    "sep line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "code fence": lambda text: f"```csv\n{text}```\n",
    "index column": lambda text: "".join(
        f"{number if number >= 0 else ''},{line}\n" for number, line in enumerate(text.splitlines(), -1)
    ),
}


@pytest.mark.parametrize("change", SAME_TABLE)
def test_every_way_of_saving_gives_the_same_table(save, change):
    for text in SAMPLES.values():
        assert cleaned(save(SAME_TABLE[change](text))) == text


@pytest.mark.parametrize("separator", [",", " ", "\t", ", ", ";"])
@pytest.mark.parametrize("sample", SAMPLES)
def test_a_headerless_file_keeps_its_first_row(save, sample, separator):
    text = body(SAMPLES[sample])
    header, *rows = rows_of(cleaned(save(text.replace(",", separator), "uci.data")))
    assert rows == rows_of(text)
    assert header == [f"column{number + 1}" for number in range(len(rows[0]))]


@pytest.mark.parametrize(
    ("text", "header"),
    [
        ("410,435,colour\n1,2,red\n3,4,red\n5,6,blue\n", ["410", "435", "colour"]),
        ("0,1,2,3\n5,5,5,1\n6,6,6,0\n", ["0", "1", "2", "3"]),
        ("colour,fruit\nred,apple\n", ["colour", "fruit"]),
        ("x,y\n1,0\n", ["x", "y"]),
        ("a,,kind\n1,2,x\n3,4,y\n5,6,y\n", ["a", "column2", "kind"]),
        (",colour,kind\n0,red,apple\n1,green,pear\n2,green,pear\n", ["colour", "kind"]),
        ("more,a,x\n2,a,y\n4,b,x\nmore,b,y\n2,a,x\n", ["column1", "column2", "column3"]),
        ("green,3,fig\nred,3,fig\nred,1,nut\nred,2,nut\n", ["column1", "column2", "column3"]),
        ("1,2,0\n3,4,1\n", ["column1", "column2", "column3"]),
        ("ant,6,insect\nbee,6,insect\ncat,4,mammal\n", ["column1", "column2", "column3"]),
    ],
)
def test_small_tables_are_told_from_their_headers(save, text, header):
    assert rows_of(cleaned(save(text)))[0] == header


def test_a_plain_file_needs_no_notes():
    with open_training("iris") as data:
        assert data.notes == []


def test_total_can_be_a_category(save):
    text = "eclipse,seen\nTotal,yes\nPartial,no\nTotal,no\n"
    assert cleaned(save(text)) == text


def test_the_header_option_settles_it(save):
    assert cleaned(save("1,2\n3,4\n"), header=True) == "1,2\n3,4\n"
    assert cleaned(save("a,b\nc,d\n"), header=False) == "column1,column2\na,b\nc,d\n"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
def test_accents_survive_even_when_they_come_late(save, encoding):
    text = TENNIS + body(TENNIS) * 400 + "Ensoleillé,Hot,High,Weak,Señal\n"
    assert cleaned(save(text.encode(encoding))) == text


def test_a_named_encoding_is_used(save):
    text = TENNIS.replace("Sunny", "Słońce")
    assert cleaned(save(text.encode("cp1250")), encoding="cp1250") == text


@pytest.mark.parametrize("odd", ["Sunny.", "\uff33unny", " Sunny\u00a0", "Sun\u200bny"])
def test_a_category_gets_its_usual_spelling(save, odd):
    assert cleaned(save(TENNIS.replace("Sunny", odd, 1))) == TENNIS


def test_accents_and_their_case_do_not_split_a_category(save):
    text = "a,b\nété,x\nété,x\ne\u0301te\u0301,y\nÉTÉ,y\n"
    assert [row[0] for row in rows_of(cleaned(save(text)))[1:]] == ["été"] * 4


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.234,5", "2.000", "7"], ["1234.5", "2000", "7"]),
        (["1,234.5", "2,000", "7"], ["1234.5", "2000", "7"]),
        (["0,125", "2,000"], ["0.125", "2.000"]),
        (["1\u00a0234", "5'000"], ["1234", "5000"]),
        (["\u22121,5e3", "\uff15"], ["-1.5e3", "5"]),
        (["5.1 cm", "12 cm"], ["5.1", "12"]),
        (["5 cm", "12 mm"], ["5 cm", "12 mm"]),
        (["1.2.3", "1.2.4"], ["1.2.3", "1.2.4"]),
        (["2", "5more", "3"], ["2", "5more", "3"]),
    ],
)
def test_numbers_come_out_plain(save, cells, numbers):
    text = "size;kind\n" + "".join(f"{cell};k{number}\n" for number, cell in enumerate(cells))
    assert [row[0] for row in rows_of(cleaned(save(text)))[1:]] == numbers


def test_a_number_that_reads_two_ways_is_not_guessed(save):
    path = save("mass\tkind\n950\ta\n\n3,750\tb\n")
    with pytest.raises(FileError, match=r"line 4, column mass: 3,750 may be 3750 or 3\.750; say --decimal"):
        cleaned(path)
    assert cleaned(path, decimal=".") == "mass,kind\n950,a\n3750,b\n"
    assert cleaned(path, decimal=",") == "mass,kind\n950,a\n3.750,b\n"


def test_other_marks_for_missing_can_be_named(save):
    assert cleaned(save("a,b\n1,x\n-999,y\n"), missing=("-999",)) == "a,b\n1,x\n?,y\n"


def test_any_text_stays_in_its_own_cell(save):
    chance = random.Random(1)
    words = ["w" + "".join(chance.choices("ab,;\"' #é\\", k=6)) + str(number) for number in range(200)]
    rows = [["first", "second", "third"]] + [chance.sample(words, 3) for _ in range(100)]
    for separator in ",;\t":
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerows(rows)
        assert rows_of(cleaned(save(text.getvalue()))) == rows


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_workbook_is_read_from_its_largest_sheet(tmp_path, sample):
    workbook = openpyxl.Workbook()
    workbook.active.append(["About", "this workbook"])
    sheet = workbook.create_sheet("Data")
    sheet["B2"] = "Title"
    for line, row in enumerate(rows_of(SAMPLES[sample]), 4):
        for place, cell in enumerate(row, 2):
            sheet.cell(line, place, None if cell == "?" else float(cell) if cell[0].isdigit() else cell)
    workbook.save(path := tmp_path / "table.XLSX")
    with open_training(path) as data:
        assert data.path.read_text() == re.sub(r"\.0\b", "", SAMPLES[sample])
        assert data.lines[0] == 5
    with pytest.raises(FileError, match="there is no sheet Other; the sheets are Sheet, Data"):
        cleaned(path, sheet="Other")


ARFF = """% a comment
@RELATION weather
@attribute\t'wind force'\t{1, 2, 3}
@attribute heat INTEGER
@attribute day date "yyyy-MM-dd"
@attribute play {yes, 'no, never'}
@data
2,20.5,2020-01-01,yes
% another
?, 7, ?, 'no, never'
{2 2020-01-03}
"""


def test_arff_keeps_its_declared_types(save):
    with open_training(save(ARFF, "weather.arff")) as data:
        assert rows_of(data.path.read_text()) == [
            ["wind force", "heat", "day", "play"],
            ["2", "20.5", "2020-01-01", "yes"],
            ["?", "7", "?", "no, never"],
            ["1", "0", "2020-01-03", "yes"],
        ]
        assert data.kinds == {"categorical": ["wind force", "day"], "numeric": ["heat"]}
        assert list(data.lines) == [8, 10, 11]


@pytest.mark.parametrize("label", ["Outlook", "outlook", "1", "first", "-5"])
def test_the_label_is_chosen_by_name_or_position(label):
    assert rows_of(cleaned("play_tennis", Roles(label))) == [row[1:] + row[:1] for row in rows_of(TENNIS)]


def test_ignored_columns_are_left_out():
    assert rows_of(cleaned("play_tennis", Roles(ignore=("1,humidity", "last"))))[0] == ["Temperature", "Wind"]


def test_faults_are_located_in_the_users_own_file(save):
    with open_training(save('Title\n\na,b\n"two\nlines",x\n\nthird,y\n')) as data:
        assert data.path.read_text() == "a,b\ntwo lines,x\nthird,y\n"
        assert str(data.fault("odd", 3, "a")).endswith("table.csv, line 7, column a: odd")


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "t.csv", "the file is empty"),
        ("a,b\n", "t.csv", "a header but no rows"),
        ("a,b,note\n1,x,ok\n2,y,ok\n", "t.csv", "the last column, note, has only one value"),
        ("a,b\n" + "".join(f"1,c{n}\n" for n in range(256)), "t.csv", "more than 255 classes"),
        ("a\n1\n2\n", "t.csv", "only one column"),
        (TENNIS + 7 * "Rain,Hot\n", "t.csv", "line 16: the row has 2 cells, but the table has 5 columns"),
        (TENNIS + 7 * "Rain,Hot,High,Weak,No,No\n", "t.csv", "line 16: the row has 6 cells"),
        (TENNIS.replace("Yes", '"Yes'), "t.csv", "line 4: a quoted cell is not closed"),
        (bytes(range(256)) * 9, "t.csv", "not a text file"),
        (TENNIS, "t.xlsx", "cannot be read as a workbook"),
        (TENNIS, "t.arff", "not valid ARFF"),
        (ARFF + "9,1,?,yes\n", "t.arff", "line 12: this is not valid ARFF"),
        (("1," * 1024 + "1\n") * 2, "t.csv", "1,025 columns, and the limit is 1,024"),
        ("1," * 2**20, "t.csv", "line 1: the line is too long"),
        ("a,b,c\n" + "1,2,x\n" * 1_000_001, "t.csv", "more than 1,000,000 rows"),
    ],
    ids=lambda value: str(value[:24]),
)
def test_a_refusal_names_its_cause(save, content, name, message):
    with pytest.raises(FileError, match=message):
        cleaned(save(content, name))


def test_unknown_names_are_answered_with_the_known_ones():
    with pytest.raises(FileError, match="no column 0; the columns are Outlook, Temperature"):
        cleaned("play_tennis", Roles("0"))
    with pytest.raises(FileError, match=r"no such file, and the shipped datasets are .*iris"):
        cleaned("irsi")


@pytest.mark.parametrize(("name", "is_data"), [("a.csv", True), ("a/1.csv", True), ("src/iris.h", False)])
def test_a_folder_of_data_comes_before_the_shipped_dataset_of_its_name(tmp_path, monkeypatch, name, is_data):
    monkeypatch.chdir(tmp_path)
    file = tmp_path / "iris" / name
    file.parent.mkdir(parents=True)
    file.write_text("x\n1\n")
    assert locate("iris").is_dir() == is_data


def matched(path, unused=(), **options):
    features = [Column("petal_width", None), Column("soil", None, False, ["Clay"])]
    with open_matching(
        path, Wanted(features, Column("kind", None, False, ["a", "1"]), unused), **options
    ) as data:
        return data.path.read_text()


@pytest.mark.parametrize(
    "text",
    [
        "Kind;Extra;SOIL;Petal Width\na;x;Clay;1,5\n1;x;?;2\n",
        "petal_width,soil,kind\n1.5,Clay.,a.\n2,,1.0\n",
        "1.5,Clay,a\n2,?,1\n",
        "petal_width,soil,answer\n1.5,Clay,a\n2,?,1\n",
    ],
)
def test_a_test_file_is_matched_to_the_training_columns(save, text):
    assert matched(save(text)) == "petal_width,soil,kind\n1.5,Clay,a\n2,?,1\n"
    assert matched(save(text), labelled=False) == "petal_width,soil,kind\n1.5,Clay,?\n2,?,?\n"


def test_a_test_file_must_have_the_columns_in_use(save):
    path = save("soil,kind\nClay,a\n")
    with pytest.raises(FileError, match="there is no column petal_width; the columns are soil, kind"):
        matched(path)
    assert matched(path, unused=["petal_width"]) == "petal_width,soil,kind\n?,Clay,a\n"
    with pytest.raises(FileError, match="there is no column kind"):
        matched(save("petal_width,soil,remark\n1,Clay,checked\n"))

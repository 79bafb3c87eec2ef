"""Serial captures, damaged logs and odd headers come out as the table that was meant."""

import csv
import io
import json
import random
import re
import zipfile

import openpyxl
import pytest

from id3host.files import FileError, Format, Roles, feed_rows, open_training, read_rows

NAMES = ["temp", "damp", "state"]
BANNER = [
    "ESP-ROM:esp32c3-api1-20210207",
    "Build:Feb  7 2021",
    "rst:0x3 (RTC_SW_SYS_RST),boot:0xd (SPI_FAST_FLASH_BOOT)",
    "",
    "mode:DIO, clock div:1",
    "entry 0x403cc710",
]


def readings(count):
    chance = random.Random(count)
    states = ["cold", "mild", "steamy"]
    return [
        [f"{chance.uniform(-9, 40):.2f}", f"{chance.uniform(0, 99):.1f}", states[n % 3]] for n in range(count)
    ]


def printed(form, header="temp,damp,state"):
    return lambda rows: ([header] if header else []) + [form.format(*row) for row in rows]


plain = printed("{},{},{}")


def inserted(*lines, at=-7):
    def write(rows):
        text = plain(rows)
        text[at:at] = lines
        return text

    return write


NAMED = {
    "monitor's times": lambda rows: [
        f"09:10:{n % 60:02}.125 -> {line}" for n, line in enumerate(plain(rows))
    ],
    "bracketed times": lambda rows: [
        f"[2025-01-02 09:10:11.{n % 999:03}] {line}" for n, line in enumerate(plain(rows))
    ],
    "coloured log lines": lambda rows: [
        f"\x1b[0;32mI ({n}) app: {line}\x1b[0m" for n, line in enumerate(plain(rows))
    ],
    "a tag": printed("DATA: {},{},{}"),
    "plotter": printed("temp:{},damp:{},state:{}", None),
    "plotter with spaces": printed("temp:{} damp:{} state:{}", None),
    "equals signs": printed("temp = {}, damp = {}, state = {}", None),
    "names and units": printed("temp: {} *C\tdamp: {} %\tstate: {}", None),
    "names and units in spaces": printed("temp: {} C  damp: {} %  state: {}", None),
    "names under a banner": lambda rows: BANNER + printed("temp={};damp={};state={}", None)(rows),
    "dicts": printed("{{'temp': {}, 'damp': {}, 'state': '{}'}}", None),
    "json": lambda rows: [json.dumps(dict(zip(NAMES, row, strict=True))) for row in rows],
    "tuples": printed("({}, {}, '{}')", "('temp', 'damp', 'state')"),
    "lists": printed("[{}, {}, '{}']", "temp,damp,state"),
    "bars": printed("{} | {} | {}", "temp | damp | state"),
    "semicolon ends": printed("{},{},{};", "temp,damp,state;"),
    "units": printed("{}°C,{}%RH,{}"),
    "letters for units": printed("{}mV,{} hPa,{}"),
    "spaces and decimal commas": lambda rows: [
        line.replace(",", " ").replace(".", ",") for line in plain(rows)
    ],
    "a message": inserted("I2C error 5"),
    "a message with two commas": inserted("no answer, trying again, please wait"),
    "a message that starts like a failed reading": inserted("Error, no sensor, giving up"),
    "a comment after a row": lambda rows: [*plain(rows[:-1]), plain(rows)[-1] + " # checked"],
    "bytes as Python prints them": lambda rows: [repr(f"{line}\r\n".encode()) for line in plain(rows)],
    "rows before the header": lambda rows: plain(rows[:5])[1:] + BANNER + plain(rows[5:]),
    "a comment": inserted("#lid open, 3, 4"),
    "a row commented out": inserted("#1.5,2.5,cold"),
    "a reboot": inserted(*BANNER, "temp,damp,state"),
    "a cut row": inserted("12.5,4"),
    "two rows run together": inserted("12.5,412.5,4.5,cold"),
    "a label cut by a reboot": inserted("12.5,4.5,ste", *BANNER),
    "a label run into a banner": inserted("12.5,4.5,ste" + BANNER[1], *BANNER[2:]),
    "an open quote": inserted('12.5,4.5,"col'),
    "a banner": inserted(*BANNER, at=0),
    "a greeting with two commas": inserted("hello, logging now, any key stops", at=0),
    "a row of units": inserted("degC,%,", at=1),
    "bracketed units and methods": inserted("[K],[g/m3],[-]", "Avg,Avg,Smp", at=1),
    "seconds under tabs": lambda rows: [line.replace(",", "\t") for line in inserted("s,s,", at=1)(rows)],
    "names in spaces above tabs": printed("{}\t{}\t{}", "temp damp state"),
    "names in commas above tabs": printed("{}\t{}\t{}"),
    "row names": lambda rows: [
        "temp,damp,state",
        *(f"{n},{line}" for n, line in enumerate(plain(rows)[1:], 1)),
    ],
    "columns moved": lambda rows: plain(rows[:9]) + printed("{1},{0},{2}", "damp,temp,state")(rows[9:]),
}
NAMELESS = {
    "a banner": lambda rows: BANNER + plain(rows)[1:],
    "a banner above spaces": lambda rows: BANNER + printed("{} {} {}", None)(rows),
    "half a first row": lambda rows: ["1.5,mild", *plain(rows)[1:]],
    "tuples": printed("({}, {}, '{}')", None),
    "tagged tuples": printed("Reading: ({}, {}, '{}')", None),
    "semicolon ends": printed("{},{},{};", None),
}


@pytest.fixture
def save(tmp_path):
    def save(lines, name="log.txt", end="\r\n"):
        (path := tmp_path / name).write_bytes(("\r\n".join(lines) + end).encode())
        return path

    return save


def table(path, roles=Roles(), **form):  # noqa: B008 (it is frozen)
    with open_training(path, roles, Format(**form)) as data, data.path.open(encoding="utf-8") as stream:
        return list(csv.reader(stream)), "\n".join(data.notes)


def numbers(rows):
    return [[float(temp), float(damp), state] for temp, damp, state in rows]


@pytest.mark.parametrize("form", NAMED)
def test_the_table_is_found_with_its_names(save, form):
    rows = readings(20)
    (header, *found), _ = table(save(NAMED[form](rows)))
    assert (header, numbers(found)) == (NAMES, numbers(rows))


@pytest.mark.parametrize("form", NAMELESS)
def test_the_table_is_found_without_names(save, form):
    rows = readings(20)
    assert table(save(NAMELESS[form](rows)))[0] == [["column1", "column2", "column3"], *rows]


LONG = readings(50_000)


@pytest.mark.parametrize(
    "form", ["a reboot", "a row commented out", "an open quote", "units", "a message with two commas"]
)
def test_a_long_log_is_read_as_a_short_one_is(save, form):
    assert table(save(NAMED[form](LONG)))[0] == [NAMES, *LONG]


@pytest.mark.parametrize(
    ("cell", "clean"), [("-", "?"), ("nan", "?"), ("inf", "1e999"), (" 5 ", "5"), ('"1\n"', "1")]
)
def test_an_odd_cell_late_in_a_long_file_is_cleaned(save, cell, clean):
    found, _ = table(save([*plain(LONG), f"1,{cell},cold", "1,2,mild."]))
    assert found[-2:] == [["1", clean, "cold"], ["1", "2", "mild"]]


def test_a_banner_as_wide_as_the_table_is_not_its_header(save):
    rows = [row[1:] for row in readings(12)]
    assert table(save(BANNER[:-1] + list(map(",".join, rows))))[0] == [["column1", "column2"], *rows]


def test_skipped_lines_are_counted_and_shown(save):
    lines = plain(readings(30))
    lines[5:5], lines[20:20] = ["lost the sensor"], ["3.5,"]
    assert (
        "2 lines that cannot be part of the table: line 6 'lost the sensor', line 21 '3.5,'"
        in table(save(lines))[1]
    )


@pytest.mark.parametrize(
    "ending", ["4.5,6", "4.5,6.5,stea", "4.5,6.5,m\0\0\0\0\0\0", "\0" * 5000, '4.5,6.5,"co']
)
def test_what_a_power_cut_leaves_is_skipped(save, ending):
    rows = readings(20)
    found, notes = table(save([*plain(rows), ending], end=""))
    assert found == [NAMES, *rows] and "line 22" in notes


def test_a_last_row_without_a_line_end_keeps_a_new_class(save):
    assert table(save([*plain(readings(20)), "1,2,hot"], end=""))[0][-1] == ["1", "2", "hot"]


def test_noise_on_the_line_costs_only_its_own_rows(tmp_path):
    rows = readings(20)
    (path := tmp_path / "log.txt").write_bytes(
        b"\x8d\x90\xff\x01\x81l\x00\x9d\n" + "\n".join(plain(rows)).encode()
    )
    assert table(path)[0] == [NAMES, *rows]


@pytest.mark.parametrize("bad", ["1,2", "1,2,cold,4", "sensor lost"])
def test_a_file_with_many_misfits_is_refused(save, bad):
    lines = [
        line for n, each in enumerate(plain(readings(30))) for line in ([each, bad] if n % 2 else [each])
    ]
    with pytest.raises(FileError, match=r"line 3: the row has \d cells.*15 such lines are too many"):
        table(save(lines))


def test_decimal_commas_between_commas_are_not_taken_for_more_columns(save):
    with pytest.raises(FileError, match="line 2: the row has 5 cells, but line 1 names 3 columns"):
        table(save([line.replace(".", ",") for line in plain(readings(20))]))


@pytest.mark.parametrize("word", ["None", "null", "ovf", "-nan", "N/A", "ERR", "#DIV/0!", "--"])
def test_a_failed_reading_is_missing(save, word):
    found, notes = table(save(inserted(f"{word},{word},cold", at=1)(readings(20))))
    assert found[1] == ["?", "?", "cold"] and f"column temp, line 2: {word} is read as missing" in notes


def test_a_failed_reading_may_have_the_unit(save):
    assert table(save([*printed("{}*C,{} %,{}")(readings(9)), "nan*C,ovf %,cold"]))[0][-1] == [
        "?",
        "?",
        "cold",
    ]


def test_signs_can_be_categories(save):
    rows = [["+", "1", "-"], ["-", "2", "+"], ["-", "3", "+"]]
    assert table(save(plain(rows)))[0] == [NAMES, *rows]


def test_such_words_stay_where_they_are_categories(save):
    rows = [["none", "2A", "none"], ["low", "2", "1"], ["high", "3B", "2"], ["none", "3", "1"]]
    assert table(save(plain(rows)))[0] == [NAMES, *rows]


@pytest.mark.parametrize("cell", ["-200", "-200,0", "-200,00"])
def test_a_number_named_as_missing_is_found_however_it_is_written(save, cell):
    found, _ = table(save(["a;b", "1,5;x", f"{cell};y", "-200,5;y"]), missing=("-200",))
    assert [row[0] for row in found[1:]] == ["1.5", "?", "-200.5"]


def test_a_column_in_two_units_is_refused(save):
    with pytest.raises(FileError, match="line 22, column temp: 40 mm is in mm, but the column is in cm"):
        table(save([*printed("{} cm,{},{}")(readings(20)), "40 mm,1,cold"]))


@pytest.mark.parametrize("before", [4, 16])
def test_a_column_that_is_added_later_is_missing_before(save, before):
    rows = readings(20)
    found, _ = table(save(printed("{0},{2}", "temp,state")(rows[:before]) + plain(rows[before:])))
    assert found == [NAMES, *([temp, "?", state] for temp, _, state in rows[:before]), *rows[before:]]


def test_a_repeated_name_is_numbered(save):
    assert table(save(["t,a,t,b", "1,2,3,x", "2,3,4,y"]))[0][0] == ["t", "a", "t_2", "b"]


def test_a_last_row_of_averages_is_kept_if_that_is_a_category(save):
    lines = ["grade,n,kind", "Average,1,a", "Good,2,b", "Good,3,c", "Average,4,a"]
    assert len(table(save(lines))[0]) == 5
    assert len(table(save([lines[0], *lines[2:]]))[0]) == 3


def test_a_row_of_units_gives_no_types(save):
    with open_training(save(["a\tb\tc", "s\ts\t", "1\t2\tx", "3\t4\ty", "5\t6\ty"])) as data:
        assert (data.kinds["categorical"], data.units) == ([], {"a": "s", "b": "s"})


def test_orange_gives_types_and_roles(save):
    lines = ["kind\tzip\twho\tsize", "discrete\td\tstring\tcontinuous", "class\t\tmeta\t"]
    with open_training(save([*lines, "a\t1\tAl\t2", "b\t2\tBo\t3"], "t.tab")) as data:
        assert data.path.read_text() == "zip,size,kind\n1,2,a\n2,3,b\n"
        assert data.kinds == {"categorical": ["zip"], "numeric": ["size"]}


def test_arff_may_have_tabs_comments_and_weights(save):
    head = [
        "@relation r % a remark",
        "@attribute a real % in cm",
        "@attribute b {x, '5% off'} % kinds",
        "@DATA",
    ]
    found, notes = table(save([*head, "1\tx % seen", "2 '5% off', {1}", "{0 3, 1 x}, {2.5}"], "t.arff"))
    assert found == [["a", "b"], ["1", "x"], ["2", "5% off"], ["3", "x"]]
    assert "weights, from line 7, are not used" in notes


def test_arff_needs_no_space_before_levels(save):
    head = ["@relation r", "@attribute a{x,y}", "@attribute 'b {c}'{p, q}", "@data"]
    assert table(save([*head, "x,p", "y,q"], "t.arff"))[0] == [["a", "b {c}"], ["x", "p"], ["y", "q"]]


@pytest.mark.parametrize(
    ("labels", "note"),
    [
        ([f"2025-01-{n + 1:02}" for n in range(20)], "state, has 20 different values in 20 rows.*--label"),
        (["on", "off", "NA", "on"], "NA is kept as a class"),
        (["0", "1", "NaN", "1"], "rows without a label are skipped: 1, from line 4"),
    ],
)
def test_a_doubtful_label_gets_a_note(save, labels, note):
    assert re.search(note, table(save(plain([[n, n % 3, label] for n, label in enumerate(labels)])))[1])


@pytest.mark.parametrize(
    "names", [["cold.csv", "hot.csv"], ["cold_1.txt", "cold_2.txt", "hot_1.txt"], ["cold/a.csv", "hot/a.csv"]]
)
def test_a_folder_has_a_file_for_each_class(save, tmp_path, names):
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        save(["y;x", "2,5;1"] if "hot" in name else ["x,y", "1,2.5"], name)
    assert table(tmp_path)[0] == [
        ["x", "y", "label"],
        *(["1", "2.5", re.match("[a-z]+", name)[0]] for name in names),
    ]


@pytest.mark.parametrize(
    ("start", "kind"), [(b"\x93NUMPY\x01\x00", "a NumPy array"), (b'[\n {\n  "a": 1\n }\n]', "JSON")]
)
def test_another_format_is_named(tmp_path, start, kind):
    (path := tmp_path / "rows").write_bytes(start)
    with pytest.raises(FileError, match=f"this is {kind}"):
        table(path)


def test_recordings_are_read_whole_or_as_they_come(save):
    rows = [row[:2] for row in readings(9)]
    path = save(BANNER + printed("x:{} y:{}", None)(rows))
    assert read_rows(path)[:2] == (["x", "y"], rows)

    class Slow(io.BytesIO):
        def read1(self, _):
            return super().read1(5)

    names, live, _ = feed_rows(stream := Slow(path.read_bytes()))
    assert (names, next(live)) == (["x", "y"], rows[0]) and stream.tell() < path.stat().st_size
    assert list(live) == rows[1:]


@pytest.mark.parametrize("place", ["A1048576", "C1048576", "XFD1048576", "XFD3"])
def test_a_stray_cell_far_from_a_workbooks_table_is_skipped(tmp_path, place):
    workbook, rows = openpyxl.Workbook(), readings(9)
    for row in (NAMES, *rows):
        workbook.active.append(row)
    workbook.active[place] = "oops"
    workbook.save(path := tmp_path / "t.xlsx")
    found, notes = table(path)
    assert found == [NAMES, *rows] and "outside the table" in notes


def test_a_stray_cell_far_from_an_opendocument_table_is_skipped(tmp_path):
    def row(cells, before=""):
        text = "".join(
            f'<table:table-cell office:value-type="string"><text:p>{cell}</text:p></table:table-cell>'
            for cell in cells
        )
        return f"<table:table-row>{before}{text}</table:table-row>"

    rows, gap = readings(9), '<table:table-cell table:number-columns-repeated="16000"/>'
    body = (
        "".join(map(row, [NAMES, *rows]))
        + f'<table:table-row table:number-rows-repeated="1048000">{gap}</table:table-row>'
    )
    with zipfile.ZipFile(path := tmp_path / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f'<table:table table:name="S">{body}{row(["oops"], gap)}</table:table>'
        )
    assert table(path)[0] == [NAMES, *rows]


def test_a_workbook_past_the_limit_is_refused_unread(tmp_path):
    openpyxl.Workbook().save(empty := tmp_path / "empty.xlsx")
    with (
        zipfile.ZipFile(empty) as parts,
        zipfile.ZipFile(path := tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name in parts.namelist():  # the sheet is not even well formed
            archive.writestr(
                name, "<v></v><v></v></row>" * 1_000_002 + "<" if "sheet1" in name else parts.read(name)
            )
    with pytest.raises(FileError, match="more than 1,000,000 rows"):
        table(path)

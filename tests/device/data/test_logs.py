"""What a board itself logs: comments, restarts, power cuts and readings that failed."""

from support import raises, write

import id3

HEADER = "x,y,pose\n"
LINES = ["%d.5,%d,%s\n" % (n % 3, n % 5, ("flat", "side", "upright")[n % 3]) for n in range(24)]
ABOVE, BELOW = "".join(LINES[:10]), "".join(LINES[10:])
CLEAN = HEADER + ABOVE + BELOW


def read(text, **options):
    table = id3.read_csv(write("log.csv", text), **options)
    return id3.train(table, "id3").to_bytes(), table.notes


def test_lines_that_are_not_rows_are_skipped_and_counted():
    clean = read(CLEAN)[0]
    for text, count, line in (
        (HEADER + ABOVE + "#moved\n" + BELOW, 1, 12),
        (HEADER + ABOVE + "# moved, to the, desk\n#1.5,2,side\n" + BELOW, 2, 12),
        (HEADER + ABOVE + HEADER + BELOW + HEADER, 2, 12),
        (HEADER + ABOVE + "sensor timeout\n" + BELOW, 1, 12),
        (HEADER + ABOVE + "0.5,1,fl" + HEADER + BELOW, 1, 12),
        (HEADER + ABOVE + "0.5,1,upr\0\0\0" + BELOW, 1, 12),
        (CLEAN + "0.41,6.", 1, 26),
        (CLEAN + "0.41,6.2,", 1, 26),
        (CLEAN + "0.41,6.2,upr", 1, 26),
        (CLEAN + "0.41,6.2,upr" + "\0" * 700, 1, 26),
    ):
        for ending in ("\n", "\r\n"):
            for memory in (2048, None):
                model, notes = read(text.replace("\n", ending), memory=memory)
                assert model == clean, text
                assert notes == [
                    "lines skipped as not whole rows of the table: %d, from line %d" % (count, line)
                ]
        assert id3.evaluate(id3.from_bytes(clean), "log.csv").total == 24
    for text in (CLEAN + "\0" * 700, "# logger\n#v2\n" + CLEAN, "# one, two, three\n" + CLEAN, CLEAN[:-1]):
        assert read(text) == (clean, []), text


def test_a_last_number_is_whole_even_if_another_starts_with_it():
    assert id3.read_csv(write("t.csv", "x,y\n1,450\n2,45")).classes == ["450", "45"]


def test_a_file_in_which_many_lines_do_not_fit_is_refused():
    with raises(id3.DataError, "line 12: 2 cells, but the header has 3"):
        read(HEADER + ABOVE + "1,2\n" * 3 + BELOW)


def test_a_hash_may_start_a_name_or_a_category():
    table = id3.read_csv(write("t.csv", "#colour,y\nred,a\n#ff0000,b\n# a remark,c\n"))
    assert (table.columns[0].name, table.columns[0].categories) == ("#colour", ["red", "#ff0000"])
    assert id3.read_csv(write("t.csv", "# x,y\n1,a\n")).columns[0].name == "# x"


def test_a_first_row_like_the_rest_is_data():
    named = read("column1,column2,column3\n" + ABOVE + BELOW)[0]
    model, notes = read(ABOVE + BELOW)
    assert model == named and "first row is data" in notes[0]
    tree = id3.from_bytes(model)
    assert id3.evaluate(tree, "log.csv").correct == len(list(id3.predictions(tree, "log.csv"))) == 24
    for text, rows in (
        ("0,0,off\n0,0,off\n1,1,on\n", 3),
        ("400,410,kind\n1,2,a\n", 1),
        ("0,1,2\n5,6,2\n", 1),
    ):
        assert id3.read_csv(write("t.csv", text)).row_count == rows, text
    assert id3.read_csv(write("t.csv", "1.5,2\n3,4\n"), label=False).row_count == 2


def test_failed_readings_are_missing_and_infinite_ones_are_numbers():
    def with_cell(cell):
        return read(CLEAN + "%s,1,side\n" % cell)

    for cell in ("None", "nan", "-nan", "NA", "null"):
        assert with_cell(cell) == with_cell("?")
    assert with_cell("inf") == with_cell("1e999") != with_cell("-Inf") == with_cell("-1e999")


def test_predictions_give_one_answer_for_each_row():
    tree = id3.from_bytes(read(CLEAN)[0])
    path = write("new.csv", "x,y\r\n0.5,1\r\n,\r\n\r\n# a remark\r\n2.5,1")
    assert list(id3.predictions(tree, path)) == ["flat", tree.predict([None, None]), "upright"]
    with raises(id3.DataError, "line 26: 1 cells"):
        list(id3.predictions(tree, write("new.csv", CLEAN + "7\n" + ABOVE)))
    tree = id3.train(id3.Table(["x", "y"], [[1, "a"], [2, "b"], [None, "c"]]), "id3")
    assert list(id3.predictions(tree, write("new.csv", "x\r\n1\r\n\r\n2\r\n"))) == ["a", "c", "b"]


def test_rows_logged_while_the_file_is_read_wait_for_the_next_reading():
    def log(status):
        if status.stage == "storing" and not status.done:
            with open("log.csv", "a") as file:
                file.write(ABOVE)

    assert read(CLEAN + ABOVE * 9, memory=2048, progress=log) == read(CLEAN + ABOVE * 9)

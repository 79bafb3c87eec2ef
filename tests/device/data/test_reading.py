from support import dataset, raises, write

import id3
from id3.keys import key_of
from id3.random import Random

CLEAN = "size,colour,y\n1.5,red,a\n-2,green,b\n?,dark blue,c\n"


def model(text, **options):
    return id3.train(id3.read_csv(write("data.csv", text), **options), "id3").to_bytes()


def test_files_as_people_save_them_read_alike():
    clean = model(CLEAN)
    for text in (
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.rstrip(),
        "\n" * 300 + CLEAN.replace("\n", "\n\n,,\n \n"),
        ",,\n" + CLEAN,
        ";;\n" + CLEAN.replace(",", ";"),
        '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
        CLEAN.replace("?", ""),
        CLEAN.replace("?", "NaN"),
        CLEAN.replace("?", "na").replace("1.5", "+15E-1").replace("-2", "-2.000"),
    ):
        assert model(text) == clean, repr(text)
        assert model(text, memory=2048) == clean, repr(text)


def test_quoted_cells_hold_separators_quotes_and_newlines():
    words = ["a,b", 'say "hi"', "two\nlines", "größe", "x" * 700]
    text = "w,y\n" + "".join(['"%s",%d\n' % (word.replace('"', '""'), n) for n, word in enumerate(words)])
    assert id3.read_csv(write("q.csv", text), memory=2048).columns[0].categories == words
    assert id3.Table(["w", "y"], [[word, 0] for word in words]).columns[0].categories == words
    with raises(id3.DataError, "line 8"):
        id3.read_csv(write("q.csv", text + "ragged\n"))


def test_case_is_folded_but_not_for_one_letter_codes_and_the_user_is_told():
    table = id3.Table(["w", "y"], [["Red", "Yes"], [" RED", "yes"], ["a", "No"], ["A", "No"], ["NA", "No"]])
    assert (table.columns[0].categories, table.classes) == (["Red", "a", "A", "NA"], ["Yes", "No"])
    assert sorted(table.notes) == ["in 'w', 'RED' is read as 'Red'", "in 'y', 'yes' is read as 'Yes'"]


def test_a_column_of_numbers_and_words_is_categorical_wherever_the_first_word_is():
    text = "doors,y\n" + "2,a\n3,b\n" * 100 + "5more,c\n" * 100
    table = id3.read_csv(write("cars.csv", text), memory=2048)
    assert table.columns[0].categories == ["2", "3", "5more"]
    assert model(text, memory=2048) == model(text)


def test_options_pick_columns():
    table = id3.read_csv(dataset("penguins"), label="island", ignore=["sex", 1], categorical="YEAR")
    assert (table.label_name, len(table), len(table.columns)) == ("island", 344, 5)
    assert table.columns[3].categories == ["2007", "2008", "2009"]
    assert "bill_depth_mm: numbers from 13.1 to 21.5; 2 missing" in str(table)
    assert id3.read_csv(dataset("iris"), keep=b"\x03\x00\x01").row_count == 3


def test_rows_and_text_give_the_same_model():
    rows = ([1.5, "red", "a"], (-2, "green", "b"), {"size": None, "colour": "dark blue", "y": "c"})
    assert id3.train(id3.Table(["size", "colour", "y"], iter(rows)), "id3").to_bytes() == model(CLEAN)


def test_a_column_with_too_many_categories_is_set_aside():
    table = id3.Table(["who", "x", "y"], (["p%d" % n, n % 2, n % 2] for n in range(300)))
    assert table.notes == ["'who' is not used: it has over 254 categories"]
    assert id3.train(table, "id3").predict(["anyone", 1]) == 1


def test_255_classes_fit_and_256_do_not():
    tree = id3.train(id3.Table(["x", "y"], ([n >> 7, "c%d" % min(n, 254)] for n in range(257))), "id3")
    assert (len(tree.labels), tree.predict([2])) == (255, "c254")
    with raises(ValueError, "more than 255 classes"):
        id3.Table(["x", "y"], ([0, n] for n in range(256)))


def test_bad_files_are_refused_by_cause():
    numbers = "".join(["%d.5,a\n" % n for n in range(30)])
    for text, cause in (
        ("", "bad.csv: the file is empty"),
        ("\n \n", "empty"),
        ("x,y\n", "no rows"),
        ("x,y\n1,a\n2\n", "bad.csv, line 3: 1 cells, but the header has 2"),
        ("x,y\r\n1,a\r\n\r\n2,b,c\r\n", "line 4: 3 cells"),
        ("x,y\n1,a\n2,?\n", "line 3, column 'y': the label is missing"),
        ("My data\nx,y\n1,a\n", "title"),
        ("My data, 2024\nx,z,y\n1,2,a\n", "title"),
        ("1.5,a\n2.5,b\n3.5,a\n", "needs a header"),
        ("x,x,y\n1,2,a\n", "two columns are called 'x'"),
        ("x,y\n" + numbers + "l0.5,a\n", "line 32, column 'x': 'l0.5' is not a number"),
        ("x;y\n1,5;a\n2;b\n", "line 2, column 'x': '1,5' has a comma"),
        ('x,y\n"1,a\n2,b\n', "line 2: a quote is never closed"),
        ('x,y\n"a"b,c\n', "line 2: text after a closing quote"),
        (b"x,y\ncaf\xe9,a\n", "line 2: not UTF-8"),
        (b"\xff\xfex\0,\0y\0", "not UTF-8"),
        ("c," * 1024 + "y\n", "1025 columns, but the limit is 1024"),
    ):
        with raises(id3.DataError, cause):
            id3.read_csv(write("bad.csv", text))
    with raises(ValueError, "there is no column 'kind'; the columns are size, colour, y"):
        model(CLEAN, label="kind")
    with raises(ValueError, "line 2, column 'colour': 'red' is not a number"):
        model(CLEAN, numeric="colour")
    with raises(OSError, "absent.csv"):
        id3.read_csv("absent.csv")


def test_bad_rows_are_refused_by_cause():
    for rows, cause in (
        ([], "no rows"),
        ([[1, "a"], [1]], "row 2: 1 values, but there are 2 names"),
        ([[1, 0.5]], "row 1, column 'y': a label is text or a whole number"),
        ([[[1], "a"]], "row 1, column 'x'"),
        ([[1, "a"], [None, None]], "row 2, column 'y': the label is missing"),
    ):
        with raises(id3.DataError, cause):
            id3.Table(["x", "y"], rows)


def test_mangled_files_give_a_model_or_a_data_error_whatever_the_buffer():
    random = Random(3)
    pieces = [
        b",",
        b"\n",
        b"\r",
        b'"',
        b" ",
        b";",
        b"\t",
        b"?",
        b"e",
        b"-",
        b".",
        b"9" * 50,
        b"\xff",
        b"\1",
        b"\0",
    ]
    refused = 0
    for _ in range(120):
        data = (CLEAN + CLEAN[14:] * 4).encode()
        for _ in range(1 + random.below(3)):
            at = random.below(len(data))
            data = data[:at] + pieces[random.below(len(pieces))] + data[at + random.below(3) :]
        outcomes = []
        for memory in (2048, None):
            try:
                outcomes.append(model(data, memory=memory))
                id3.evaluate(id3.from_bytes(outcomes[-1]), "data.csv")
            except id3.DataError:
                outcomes.append(None)
        assert outcomes[0] == outcomes[1], data
        refused += outcomes[0] is None
    assert 10 < refused < 110


def cells_of(table):
    store, rows = table.store, []
    store.begin(4096)
    for cells, order, first, last in store.spans(0, table.row_count):
        rows += [list(cells[order[n] : order[n] + store.width]) for n in range(first, last)]
    store.end()
    return rows


def test_a_table_with_no_label_has_one_class():
    path = write("t.csv", "x,y\n1,5\n2,4\n")
    for table in (id3.read_csv(path, label=False), id3.Table(["x", "y"], [[1, 5], [2, 4]], label=False)):
        assert (table.classes, list(table.class_counts)) == (["normal"], [2])
        assert cells_of(table) == [[1, 2, 1], [2, 1, 1]]


def test_a_number_label_is_spread_over_two_bytes():
    rows = [["a", -1.5], ["b", 8.5], ["a", 0.5]]
    path = write("t.csv", "x,y\na,-1.5\nb,8.5\na,0.5\n")
    for table in (id3.read_csv(path, label_type=float), id3.Table(["x", "y"], rows, label_type=float)):
        assert (table.classes, table.label_low, table.label_high) == ([], key_of(-1.5), key_of(8.5))
        assert cells_of(table) == [[1, 0, 0], [2, 255, 255], [1, 13107 & 255, 13107 >> 8]]
    with raises(id3.DataError, "line 3, column 'y': the label is missing"):
        id3.read_csv(write("t.csv", "x,y\n1,2\n3,\n"), label_type=float)

from array import array

from support import dataset, needs_heap, raises, write

import id3
from id3.base.keys import key_of
from id3.base.random import Random
from id3.data.inputs import Inputs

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


def test_a_rare_spelling_in_another_case_joins_the_common_one_and_the_user_is_told():
    rows = [[" RED", "yes"], ["a", "No"], ["NA", "No"]] + [["Red", "Yes"], ["A", "No"]] * 3
    path = write("t.csv", "w,y\n" + "".join([",".join(row) + "\n" for row in rows]))
    for table in (id3.Table(["w", "y"], rows), id3.read_csv(path)):
        assert (table.columns[0].categories, table.classes) == (["Red", "a", "NA", "A"], ["Yes", "No"])
        assert table.notes == ["in 'w', 'RED' is read as 'Red'", "in 'y', 'yes' is read as 'Yes'"]
        assert list(table.class_counts) == [4, 5]


def test_spellings_that_are_both_common_or_declared_stay_apart():
    rows = [["hid", "CO"], ["hId", "Co"]] * 2 + [["hid", "CO"]] * 3
    tree = id3.train(id3.Table(["w", "y"], rows), "id3")
    assert [tree.predict([word]) for word in ("hid", "hId")] == ["CO", "Co"]
    table = id3.Table(["w", "y"], rows + rows[:1] * 9, categorical={"y": ["CO", "Co"]})
    assert (table.classes, table.columns[0].categories) == (["CO", "Co"], ["hid"])


def test_only_ascii_spaces_are_trimmed():
    words = ["ab", "ab\u00a0", "\u2003ab"]
    assert id3.Table(["w", "y"], [[word + " ", 0] for word in words]).columns[0].categories == words
    assert id3.read_csv(write("t.csv", "w,y\n" + ",0\n".join(words) + ",0")).columns[0].categories == words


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
    needs_heap(150_000)
    tree = id3.train(id3.Table(["x", "y"], ([n >> 7, "c%d" % min(n, 254)] for n in range(257))), "id3")
    assert (len(tree.labels), tree.predict([2])) == (255, "c254")
    with raises(ValueError, "more than 255 classes"):
        id3.Table(["x", "y"], ([0, "c%d" % n] for n in range(256)))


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
        ("x,x,y\n1,2,a\n", "two columns are called 'x'"),
        ("x,y\n" + numbers + "l0.5,a\n", "line 32, column 'x': 'l0.5' is not a number"),
        ("x,y\n1.5,a\n(2.5),b\n\u22123.5,b\n", "line 3, column 'x': '(2.5)' is not a number"),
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
        ([[1, 0.5], [1, "a"]], "column 'y': each class must be its own text or whole number"),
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


def test_a_label_is_a_number_if_it_is_plainly_a_quantity():
    needs_heap(150_000)

    def classes(labels, **options):
        path = write("t.csv", "x,y\n" + "".join(["1,%s\n" % label for label in labels]))
        tables = id3.read_csv(path, **options), id3.Table(["x", "y"], [[1, y] for y in labels], **options)
        assert len(tables[0].classes) == len(tables[1].classes)
        assert bool(tables[0].notes) == (not tables[0].classes and not options)
        return len(tables[0].classes)

    squares = [n * n for n in range(30)]
    assert classes([20.5, 21, 22]) == classes(squares) == classes(range(300)) == 0
    assert classes([0.0, 1.0]) == 2
    assert classes(range(1, 27)) == 26
    assert classes(squares * 5) == classes(squares, label_type=int) == classes(squares, categorical="y") == 30
    assert classes([20.5, 21], label_type=str) == 2
    assert id3.Table(["x", "y"], [[1, "1.5"], [2, "2.5"]]).classes == ["1.5", "2.5"]
    with raises(id3.DataError, "line 3, column 'y': 'inf' is not a finite number"):
        id3.read_csv(write("t.csv", "x,y\n1,2.5\n3,inf\n"))


def test_large_whole_numbers_that_float32_would_merge_stay_apart():
    needs_heap(150_000)
    tags = [3735928001, 3735928002, 3735928040]
    rows = [[tag, "abc"[index]] for index, tag in enumerate(tags)] * 3
    path = write("t.csv", "tag,y\n" + "".join(["%d,%s\n" % tuple(row) for row in rows]))
    for table in (id3.read_csv(path), id3.Table(["tag", "y"], rows)):
        tree = id3.from_bytes(id3.train(table).to_bytes())
        assert "float32 cannot tell" in table.notes[0]
        assert (
            [tree.predict([tag]) for tag in tags] == ["a", "b", "c"] == list(id3.predictions(tree, path))[:3]
        )
    assert id3.read_csv(path, numeric="tag").columns[0].levels == 1
    apart = id3.Table(["hertz", "y"], [[433920001, "a"], [868300001, "b"]] * 3)
    assert (apart.columns[0].levels, apart.notes) == (2, [])
    clock = id3.Table(["time", "y"], ([1700000000 + n, n & 1] for n in range(300)))
    assert clock.columns[0].levels == 3 and "loses digits" in clock.notes[0]


def test_columns_of_names_take_turns_when_memory_is_short():
    needs_heap(150_000)
    rows = [["a%d" % n, "b%d" % (n % 200), "c%d" % n, "d%d" % n, n % 3] for n in range(300)]
    text = "a,b,c,d,y\n" + "".join(["%s,%s,%s,%s,%d\n" % tuple(row) for row in rows])
    with id3.read_csv(write("t.csv", text), memory=2048) as table:
        assert [len(column.categories) for column in table.columns] == [0, 200, 0, 0]
        assert cells_of(table) == [[0, n % 200 + 1, 0, 0, n % 3 + 1] for n in range(300)]


def test_a_buffer_of_floats_reads_as_its_rows_do():
    needs_heap(150_000)
    rows = [[n % 3, (n * 7 % 300) / 4 - 9, float("nan") if n % 9 == 0 else n % 4] for n in range(300)]
    floats = array("f", [value for row in rows for value in row])
    for options in ({"label": 0}, {"label": 0, "categorical": 2}, {"label": 1, "ignore": 0}):
        listed, buffered = id3.Table("abc", rows, **options), id3.Table("abc", floats, **options)
        assert (cells_of(listed), str(listed)) == (cells_of(buffered), str(buffered))
    with raises(id3.DataError, "float32"):
        id3.Table("abc", array("i", [1, 2, 3]))


def test_a_subset_has_the_bins_that_its_rows_alone_would_give():
    needs_heap(150_000)
    rows = [[n * 37 % 401, "w%d" % (n % 3), n % 2] for n in range(400)]
    path = write("t.csv", "x,w,y\n" + "".join(["%d,%s,%d\n" % tuple(row) for row in rows]))
    mask = b"\xf7" * 50
    alone = id3.read_csv(path, keep=mask)
    for memory in (2048, None):
        for whole in (id3.read_csv(path, memory=memory), id3.Table("xwy", iter(rows), memory=memory)):
            with whole, whole.subset(mask) as part, part.subset(b"\x18", without=1) as less:
                assert (cells_of(part), part.highs, part.lows) == (cells_of(alone), alone.highs, alone.lows)
                assert list(part.class_counts) == [200, 150]
                assert cells_of(less) == [[1, 0, 1], [2, 0, 2]]


def test_a_table_gives_a_model_the_same_inputs_as_its_file():
    tree = id3.train(id3.Table(["w", "x", "y"], [["b", 1, "p"], ["a", 2, "q"]]))
    path = write("t.csv", "x,extra,w,y\n1.5,0,a,q\n?,0,new,q\n3,0,b,r\n")
    for data in (path, id3.read_csv(path)):
        inputs = Inputs(tree, data)
        found = [value for values, end in inputs.batches() for value in values[:end]]
        assert found == [2, key_of(1.5), 1, 255, 0, 1, 1, key_of(3), 2]
        assert inputs.labels == ["q", "r"] and "'new'" in inputs.notes[0]


def test_wrong_options_are_named():
    for options, cause in (
        ({"lable": "y"}, "read_csv has no option lable"),
        ({"label": 1.5}, "label must be"),
        ({"ignore": 1.5}, "ignore must be"),
        ({"bins": "8"}, "bins must be"),
        ({"label_type": "int"}, "label_type must be"),
        ({"keep": 3}, "keep must be"),
    ):
        with raises(ValueError, cause):
            model(CLEAN, **options)

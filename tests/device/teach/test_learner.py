import gc
import os
import struct
from array import array
from binascii import a2b_base64, crc32

from support import ON_BOARD, raises, write

import id3
from id3.base.random import Random

RGB = ["r", "g", "b"]
COLOURS = {"red": (200, 20, 20), "green": (20, 200, 20), "blue": (20, 20, 200)}


def content(name):
    with open(name, "rb") as file:
        return file.read()


def taught(**options):
    learner = id3.Learner("colours", RGB, **options)
    for shift in (-6, 3, 0, -3, 6):
        for label, colour in COLOURS.items():
            learner.teach([value + shift for value in colour], label)
    learner.train()
    return learner


def test_predicts_none_until_trained_and_carries_on_after_a_reboot():
    learner = id3.Learner("colours", features=RGB)
    assert learner.predict([1, 2, 3]) is None and learner.counts() == {} and learner.undo() is None
    with raises(ValueError, "no samples"):
        learner.train()
    learner.teach([200, 20, 20], "red")
    learner.teach({"b": 200, "g": 20, "r": 20}, "blue")
    assert learner.predict([200, 20, 20]) is None
    learner.train()
    learner = id3.Learner("colours")
    assert learner.features == RGB and learner.counts() == {"red": 1, "blue": 1}
    assert learner.predict(array("H", (190, 30, 30))) == "red"
    learner.teach((20, 200, 20), "green")
    learner.train()
    assert [learner.predict(colour) for colour in COLOURS.values()] == list(COLOURS)
    assert id3.load("colours.id3").predict([20, 200, 20]) == "green"


def test_the_model_is_the_one_that_a_table_of_the_same_rows_gives():
    names = ["size", "shade", "doors"]
    rows = [
        [n * 37 % 11 - 2.25, ("dark", "pale", None)[n % 3], ("2", "4", "5more")[n // 7], n % 4]
        for n in range(21)
    ]
    learner = id3.Learner("things", names)
    for row in rows:
        learner.teach(row[:-1], row[-1])
    expected = id3.train(id3.Table(names + ["label"], rows), algorithm="cart")
    assert learner.train(algorithm="cart").to_bytes() == expected.to_bytes()


def test_values_and_labels_come_back_as_they_went_in():
    samples = [
        ([65535, -2.5, 'a "b",\nc'], 1),
        ([-1, None, "größe 🙂"], "naïve 🙂"),
        ([1 << 40, 0.125, None], -(1 << 70)),
        ([70000, 3, "12"], False),
    ]
    learner = id3.Learner("kinds", ["a", "b", "c"])
    for row, label in samples:
        learner.teach(row, label)
    learner.teach([" 1.5 ", float("nan"), "?"], "naïve 🙂 ")
    learner.train(algorithm="id3")
    learner = id3.Learner("kinds")
    assert list(learner.samples()) == samples + [([1.5, None, None], "naïve 🙂")]
    assert [repr(learner.predict(row)) for row, _ in samples] == [repr(label) for _, label in samples]


def test_labels_that_differ_in_case_stay_apart():
    learner = id3.Learner("gases", ["level"])
    for level, label in [(1, "CO")] * 30 + [(9, "Co")]:
        learner.teach([level], label)
    learner.train(algorithm="id3")
    assert [id3.Learner("gases").predict([level]) for level in (1, 9)] == ["CO", "Co"]
    assert learner.forget("co") == 0 and learner.counts() == {"CO": 30, "Co": 1}


def test_large_whole_numbers_stay_apart():
    for first in (0x18FEF100, 4_000_000_001, 1 << 55):
        learner = id3.Learner("tags", ["tag"])
        for tag in list(range(4)) * 3:
            learner.teach([first + tag], tag)
        learner.train()
        assert next(learner.samples()) == ([first], 0)
        assert [learner.predict([first + tag]) for tag in range(4)] == [0, 1, 2, 3]
        learner.clear()


def test_a_learner_learns_a_number():
    for algorithm, first, options in (("auto", 0.0, {}), ("boost", 0, {"label_type": float})):
        learner = id3.Learner("charge", ["volts"], max_samples=60, **options)
        learner.teach([0], first)
        for volts in list(range(20)) * 4:
            learner.teach([volts], 2.5 * volts if volts % 2 else 5 * volts // 2)
        learner.train(algorithm=algorithm)
        learner = id3.Learner("charge", reject_unfamiliar=True)
        assert learner.counts() == {"label": 60} and learner.undo() == ([19], 47.5)
        assert sum([abs(learner.predict([volts]) - 2.5 * volts) for volts in range(20)]) < 20 * 3
        assert learner.predict([500]) is None and learner.forget(5) == 3
        for label in ("full", None, float("inf")):
            with raises(ValueError, "predicts a number"):
                learner.teach([1], label)
        learner.clear()


def test_a_learner_boosts_classes():
    taught().train(algorithm="boost")
    learner = id3.Learner("colours", min_confidence=0.4)
    assert [learner.predict(colour) for colour in COLOURS.values()] == list(COLOURS)
    with raises(ValueError, "was taught classes"):
        id3.Learner("colours", label_type=float).teach([1, 2, 3], 0.5)


def test_a_reading_that_only_rose_while_it_was_taught_is_still_used():
    learner = id3.Learner("warming", ["degrees", "noise"])
    for degrees in range(60):
        learner.teach([degrees, 0], "warm" if degrees > 30 else "cold")
    learner.train()
    assert [learner.predict([degrees, 0]) for degrees in (5, 55)] == ["cold", "warm"]


def test_bad_samples_are_refused_and_leave_the_log_alone():
    learner = id3.Learner("mixed", ["level", "shade"])
    learner.teach([1, "dark"], 1)
    before = content("mixed.samples")
    for row, label, cause in (
        ([1], 1, "one value for each of level, shade"),
        ("ab", 1, "one value for each"),
        (None, 1, "one value for each"),
        ({"level": 1}, 1, "no 'shade'"),
        (["error", "dark"], 1, "'level' has been taught as numbers"),
        ([1, 2], 1, "'shade' has been taught as words"),
        ([[1], "dark"], 1, "'level' takes a number"),
        ([b"1", "dark"], 1, "'level' takes a number"),
        ([1, "a\0b"], 1, "control characters"),
        ([1, "a" * 256], 1, "at most 255 bytes"),
        ([1, "dark"], None, "a label is"),
        ([1, "dark"], " ", "a label is"),
        ([1, "dark"], 1.5, "a label is"),
        ([1, "dark"], "1", "has been taught as 1"),
    ):
        with raises(ValueError, cause):
            learner.teach(row, label)
    assert content("mixed.samples") == before and learner.counts() == {1: 1}


def test_bad_options_are_refused():
    for features in ("rgb", [], ["r", ""], [1, 2]):
        with raises(ValueError, "list of 1 to 1023 names"):
            id3.Learner("x", features)
    with raises(ValueError, "name of its own"):
        id3.Learner("x", ["red", "Red"])
    with raises(ValueError, "give its features"):
        id3.Learner("x")
    for option, value in (
        ("max_samples", 0),
        ("max_samples", "9"),
        ("min_confidence", 80),
        ("reject_unfamiliar", -1),
        ("label_type", "float"),
        ("max_sample", 9),
    ):
        with raises(ValueError, option):
            id3.Learner("x", RGB, **{option: value})
    with raises(OSError, "no such folder"):
        id3.Learner("absent/x", RGB).teach([1, 2, 3], 1)


def test_a_feature_may_be_called_label():
    learner = id3.Learner("x", ["Label"])
    learner.teach([1], "a")
    assert learner.train().label_name == "taught_label"


def test_other_features_and_foreign_files_are_refused_not_overwritten():
    taught()
    before = content("colours.samples"), content("colours.id3")
    for features in (["r", "g"], ["b", "g", "r"]):
        with raises(ValueError, "taught with the features r, g, b"):
            id3.Learner("colours", features)
    assert (content("colours.samples"), content("colours.id3")) == before
    os.remove("colours.samples")
    with raises(ValueError, "is a model of r, g, b"):
        id3.Learner("colours", ["x", "y", "z"])
    assert id3.Learner("colours").predict([200, 20, 20]) == "red"
    for data, cause in ((b"notes", "not an id3 sample log"), (b"id3 samples 2\n", "newer id3")):
        write("colours.samples", data)
        with raises(ValueError, cause):
            id3.Learner("colours", RGB)


def test_undoing_the_first_sample_frees_the_kinds_that_it_set():
    learner = id3.Learner("x", ["level"])
    learner.teach(["warming up"], "Low")
    assert learner.undo() == (["warming up"], "Low")
    learner.teach([3], "low")
    assert list(learner.samples()) == [([3], "low")]


def test_any_mix_of_operations_agrees_with_a_list():
    for cap in (None, 9):
        chance, expected = Random(cap or 1), []
        learners = [id3.Learner("mix", ["n"], max_samples=cap) for _ in range(2)]
        for number in range(250):
            learner, draw = learners[chance.below(2)], chance.below(40)
            label = ("a", "a", "a", 2, "c")[chance.below(5)]
            if draw < 7:
                assert learner.undo() == (expected.pop() if expected else None)
            elif draw == 7:
                kept = [sample for sample in expected if sample[1] != label]
                assert learner.forget(label) == len(expected) - len(kept)
                expected = kept
            else:
                learner.teach([number], label)
                expected.append(([number], label))
                if cap and len(expected) > cap:
                    labels, now = [sample[1] for sample in expected], list(learner.samples())
                    (gone,) = [sample for sample in expected if sample not in now]
                    assert labels.count(gone[1]) == max([labels.count(each) for each in labels])
                    assert expected.pop(labels.index(gone[1])) == gone
            labels = [sample[1] for sample in expected]
            assert learner.counts() == {label: labels.count(label) for label in labels}
        assert list(id3.Learner("mix").samples()) == expected
        learner.clear()


def test_a_log_rewritten_to_the_same_size_is_read_again():
    first, second = id3.Learner("same", ["n"]), id3.Learner("same", ["n"])
    for label in "abc":
        first.clear()
        first.teach([1], label)
        first.teach([2], "z")  # so that the files end alike too
        assert second.counts() == {label: 1, "z": 1}


def test_a_learner_answers_with_the_model_that_another_has_trained():
    first, second = id3.Learner("same", ["n"]), id3.Learner("./same", ["n"], reject_unfamiliar=True)
    for label in "ab":
        assert second.predict([1]) is None
        first.teach([1], label)
        first.train()
        assert [second.predict([1]), second.predict([500])] == [label, None]
        first.teach([500], label)
        assert second.predict([500]) == label
        first.clear()


def test_every_sample_can_be_undone_in_turn():
    learner = id3.Learner("x", ["n"])
    for number in range(80):
        learner.teach([number], number % 3)
    assert [learner.undo() for _ in range(80)] == [([number], number % 3) for number in range(79, -1, -1)]
    assert learner.undo() is None


def test_the_cap_bounds_the_file_and_spares_rare_labels():
    learner = id3.Learner("capped", ["n"], max_samples=20)
    learner.teach([-1], "rare")
    sizes = []
    for number in range(200):
        learner.teach([number], "common")
        sizes.append(os.stat("capped.samples")[6])
    assert list(learner.samples()) == [([-1], "rare")] + [([n], "common") for n in range(181, 200)]
    assert max(sizes) < 2 * sizes[19]
    learner = id3.Learner("capped")  # with no cap, nothing more goes
    learner.teach([200], "common")
    assert learner.counts() == {"rare": 1, "common": 20}
    learner = id3.Learner("capped", max_samples=2)
    learner.teach([201], "common")
    assert list(learner.samples()) == [([-1], "rare"), ([201], "common")]
    with raises(ValueError, "no room for 3 labels"):
        learner.teach([0], "third")


def test_the_256th_label_is_refused():
    learner = id3.Learner("many", ["n"])
    for label in range(255):
        learner.teach([label], label)
    with raises(ValueError, "at most 255 labels"):
        learner.teach([0], "more")
    if not hasattr(gc, "mem_free") or gc.mem_free() > 1 << 20:  # 255 values by 255 classes outgrow a Pico
        assert len(learner.train(max_depth=1).labels) == 255


def test_a_log_cut_at_any_byte_of_a_sample_keeps_the_others():
    learner = id3.Learner("torn", ["n"])
    learner.teach([1], "a")
    start = len(content("torn.samples"))
    learner.teach([2], "b")
    whole = content("torn.samples")
    for end in range(start, len(whole)):
        for junk in (b"", b"\xff" * 9):
            write("torn.samples", whole[:end] + junk)
            id3.Learner("torn").teach([3], "c")
            assert [row for row, _ in id3.Learner("torn").samples()] in ([[1], [3]], [[1], [2], [3]])


def test_damage_costs_only_the_samples_that_it_touches():
    learner = id3.Learner("worn", ["n"])
    for number in range(150):
        learner.teach([number], number // 75)
    lines = content("worn.samples").split(b"\n")
    lines[10] = lines[10][:4] + b"zz" + lines[10][6:]
    write("worn.samples", b"\n".join(lines))
    learner = id3.Learner("worn")
    assert len(list(learner.samples())) == 149
    assert "damaged samples left out: 1" in learner.train().notes
    write("worn.id3", content("worn.id3")[:-1])
    learner = id3.Learner("worn")
    with raises(ValueError, "damaged"):
        learner.predict([1])
    learner.train()
    assert learner.predict([100]) == 1


def test_the_log_is_as_documented():
    id3.Learner("format", ["a", "b", "c", "d", "e"]).teach([7, -7, 0.5, "dark", None], 3)
    lines = content("format.samples").split(b"\n")
    records = [a2b_base64(line) for line in lines[1:]]
    assert lines[0] == b"id3 samples 1"
    assert all([record[-4:] == struct.pack("<I", crc32(record[:-4])) for record in records])
    assert [record[:-4] for record in records] == [
        b"Fa\0b\0c\0d\0e",
        b"T" + bytes(12 + 5),
        b"SHifhh" + b"\7\0" + b"\xf9\xff\xff\xff" + b"\0\0\0\x3f" + b"\1\0" + b"\0\0" + b"i3\0dark",
    ]


def test_a_reading_unlike_its_label_is_rejected():
    assert taught().predict([200, 200, 20]) in COLOURS
    learner = id3.Learner("colours", reject_unfamiliar=True)
    assert [learner.predict(row) for row in ([210, 28, 12], [200, None, 20], ["20", "20", "200"])] == [
        "red",
        "red",
        "blue",
    ]
    # Yellow lies inside every feature's range, but near no label.
    for row in ([200, 200, 20], [110, 110, 110], [900, 20, 20], [None] * 3):
        assert learner.predict(row) is None
    assert learner.predict([900, 20, 20], reject_unfamiliar=False) == "red"
    assert learner.predict([900, 20, 20], reject_unfamiliar=100) == "red"
    learner.teach([900, 20, 20], "red")
    assert learner.predict([900, 20, 20]) == "red"
    learner.undo()
    assert learner.predict([900, 20, 20]) is None
    os.remove("colours.samples")  # a model alone still knows each feature's range
    learner = id3.Learner("colours", reject_unfamiliar=True)
    assert [learner.predict(row) for row in ([200, 20, 20], [900, 20, 20])] == ["red", None]


def test_many_samples_show_which_values_go_together():
    learner = id3.Learner("motor", ["speed", "current"], reject_unfamiliar=True)
    for step in range(130):
        speed = step * 37 % 100
        learner.teach([speed, 2 * speed + step % 7], "fine")
    learner.train()
    for _ in range(2):  # the second finds what the first learned
        rows = [20, 43], [80, 163], [None, 43], [10, 190]
        assert [learner.predict(row) for row in rows] == ["fine", "fine", "fine", None]
        learner = id3.Learner("motor", reject_unfamiliar=True)
    assert learner.predict([10, 190], reject_unfamiliar=50) == "fine"
    for step in range(130):
        learner.teach([10 + step % 5, 190 + step % 7], "jammed")
    learner.train()
    assert learner.predict([12, 192]) == "jammed"
    learner.clear()
    assert not [name for name in os.listdir() if name.startswith("motor")]


def test_a_word_never_taught_is_unfamiliar():
    learner = id3.Learner("words", ["shade"], reject_unfamiliar=True)
    learner.teach(["dark"], 0)
    learner.teach(["pale"], 1)
    learner.train()
    assert [learner.predict([word]) for word in ("Dark", "pale", "rosy")] == [0, 1, None]


def test_an_unsure_answer_is_rejected():
    learner = id3.Learner("unsure", ["n"], min_confidence=0.8)
    for number, label in [(1, "a")] * 6 + [(9, "a")] * 2 + [(9, "b")] * 6:
        learner.teach([number], label)
    learner.train(algorithm="id3")
    assert [learner.predict([1]), learner.predict([9])] == ["a", None]
    assert learner.predict([9], min_confidence=0.75) == "b"


def test_a_model_trained_from_csv_gives_the_labels_that_were_taught():
    learner = id3.Learner("pc", RGB)
    for label in (1, "-x", "2"):
        learner.teach([0, 0, 0], label)
    write("pc.csv", "b,r,label\n1,0,1\n2,0,'-x\n3,0,2\n4,0,new\n")
    id3.train(id3.read_csv("pc.csv"), algorithm="id3").save("pc.id3")
    learner = id3.Learner("pc", RGB)
    assert [learner.predict([0, 9, blue]) for blue in (1, 2, 3, 4)] == [1, "-x", "2", "new"]


def test_teaching_and_training_do_not_grow_the_heap():
    learner = taught(max_samples=15, reject_unfamiliar=True)
    used = []
    for _ in range(4):
        for label in list(COLOURS) * 10:
            learner.teach(COLOURS[label], label)
            assert learner.predict(COLOURS[label]) == label
        learner.train()
        gc.collect()
        used.append(gc.mem_alloc() if ON_BOARD else len(gc.get_objects()))
    assert used[-1] - used[1] < 1024, used

"""`trace` and gain ratio, against the figures in Mitchell's and Quinlan's books."""

from support import dataset, raises

import id3


def close(pairs, expected):
    return all([abs(dict(pairs)[name] - figure) < 0.0015 for name, figure in expected.items()])


def test_the_trace_of_play_tennis_has_the_textbooks_figures():
    table = id3.read_csv(dataset("play_tennis"))
    for _ in range(2):
        steps = id3.trace(table)
        assert steps.tree.to_bytes() == id3.train(table, "id3").to_bytes()
    root, sunny = steps[:2]
    assert [step.choice for step in steps if step.choice] == ["Outlook", "Humidity", "Wind"]
    assert abs(root.impurity - 0.940) < 0.001
    gains = {"Outlook": 0.246, "Humidity": 0.151, "Wind": 0.048, "Temperature": 0.029}
    assert close([(test.name, test.gain) for test in root.tests], gains)
    assert close([(test.name, test.gain) for test in sunny.tests], {"Humidity": 0.970, "Temperature": 0.570})
    lines = str(steps).split("\n")
    assert "    gain = 0.9403 - (8/14 * 0.8113 + 6/14 * 1.0000) = 0.0481" in lines
    assert "Node 2, where Outlook = Overcast: 4 rows (4 Yes)" in lines


def test_the_choice_in_a_trace_has_the_most_gain_in_ram_and_on_flash():
    for options in ({}, {"criterion": "gini", "split": "binary"}, {"split": "subset"}):
        texts = []
        for memory in (None, 2048):
            with id3.read_csv(dataset("penguins"), memory=memory) as table:
                steps = id3.trace(table, max_depth=3, **options)
            texts.append(str(steps))
        assert texts[0] == texts[1]
        assert sum([sum(step.counts) for step in steps if not step.choice]) == 344
        for step in steps:
            gains = {test.name: test.gain for test in step.tests}
            assert not gains or gains[step.choice] > max(gains.values()) - 0.001


def test_gain_ratios_are_quinlans():
    ratios = id3.gains(id3.read_csv(dataset("play_tennis")), criterion="gain_ratio")
    assert close(ratios, {"Outlook": 0.156, "Humidity": 0.152, "Wind": 0.049, "Temperature": 0.019})


def test_gain_ratio_passes_over_a_column_of_many_values():
    rows = [
        ["v%d" % (n // 2), "ab"[n // 2 % 2 if n > 1 else 1], "pq"[n // 6 % 2], n // 2 % 2] for n in range(40)
    ]
    table = id3.Table(["many", "good", "noise", "y"], rows, categorical=True)
    assert id3.train(table, "id3").text().startswith("many")
    for algorithm in ("id3", "auto", "cart"):
        assert id3.train(table, algorithm, criterion="gain_ratio", split="multiway").text().startswith("good")
    forest = id3.train(table, "forest", criterion="gain_ratio", trees=5)
    assert id3.evaluate(forest, rows).wrong == 0


def test_a_column_that_was_not_scored_shows_no_gain():
    gains = id3.gains(id3.Table(["name", "x", "y"], [["n%d" % n, n % 2, n % 2] for n in range(300)]))
    assert [name for name, _ in gains] == ["x"]
    assert "name  not scored" in str(gains)


def test_bad_options_are_named():
    with raises(ValueError, "no option depth"):
        id3.trace(id3.read_csv(dataset("play_tennis")), depth=2)

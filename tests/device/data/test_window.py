import gc
from array import array

from support import ON_BOARD, raises

import id3
from id3.base.random import Random


def by_definition(values):
    size, half = len(values), len(values) // 2
    mean = sum(values) // size
    spread = sum([abs(value - mean) for value in values]) // size
    sides = [value > mean for value in values if abs(value - mean) > spread // 2]
    return [
        mean,
        spread,
        min(values),
        max(values),
        sum([sides[n] != sides[n - 1] for n in range(1, len(sides))]),
        sum([abs(values[n] - values[n - 1]) for n in range(1, size)]) // (size - 1),
        (sum(values[-half:]) - sum(values[:half])) // half,
    ]


def test_a_worked_example():
    window = id3.Window(["x"], 4)
    assert [window.add([value]) for value in (99, -10, 10, -10, 30)] == [False] * 3 + [True] * 2
    assert dict(zip(window.names, window.features())) == {
        "x_mean": 5,
        "x_spread": 15,
        "x_min": -10,
        "x_max": 30,
        "x_crossings": 1,
        "x_change": 26,
        "x_trend": 10,
    }


def test_features_follow_their_definitions_up_to_the_limit():
    chance = Random(1)
    for size in (2, 3, 7, 128):
        window = id3.Window("abcde", size)
        most = window.limit - 1
        samples = [
            (
                chance.below(65536),
                chance.below(7) - 3,
                most if n % 2 else -most,
                most,
                -most if n < size else most,
            )
            for n in range(size + size // 2 + 3)
        ]
        for count, sample in enumerate(samples, 1):
            if window.add(sample) and (size < 10 or count % 32 == 0):
                held = samples[count - size : count]
                assert window.features() == [value for axis in zip(*held) for value in by_definition(axis)]


def test_bad_samples_are_refused_and_change_nothing():
    window = id3.Window("xy", 2)
    window.add([1, 2])
    with raises(ValueError, "has 1 of its 2 samples"):
        window.features()
    window.add([3, 4])
    before = window.features()
    for sample in ([9], [9, 9, 9], [9, 0.5], [9, None], [9, window.limit], [9, -(1 << 70)], 9):
        with raises(ValueError, "list of 2 whole numbers"):
            window.add(sample)
    assert window.features() == before
    window.clear()
    assert not window.add([1, 2])
    for axes, size, cause in (("xy", 1, "size"), ("xy", 5000, "size"), ("xx", 8, "axes"), (3, 8, "axes")):
        with raises(ValueError, cause):
            id3.Window(axes, size)


def test_adding_allocates_nothing():
    window, sample = id3.Window("xyz", 8), array("h", (-32768, 0, 32767))
    before = gc.mem_alloc() if ON_BOARD else 0
    for _ in range(20):
        window.add(sample)
    assert not ON_BOARD or gc.mem_alloc() == before
    assert window.features()[::7] == list(sample)


def test_gestures_can_be_taught():
    chance = Random(2)
    window = id3.Window("xy", 32)
    shapes = {
        "still": lambda n: (0, 1000),
        "shake": lambda n: (800 if n & 2 else -800, 1000),
        "left": lambda n: (800 - 50 * n, 1000),
        "right": lambda n: (50 * n - 800, 1000),
    }

    def perform(name):
        for n in range(32):
            window.add([value + chance.below(100) for value in shapes[name](n)])
        return window.features()

    learner = id3.Learner("gestures", window.names)
    for name in sorted(shapes) * 15:
        learner.teach(perform(name), name)
    learner.train()
    assert [learner.predict(perform(name)) for name in sorted(shapes)] == sorted(shapes)

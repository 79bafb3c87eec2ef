import gc
import struct
from array import array

from support import ON_BOARD, raises

import id3
from id3.base.random import Random
from id3.model import stream

MAGNITUDE = 99
MEAN, SPREAD, FOLLOW = 0, 5, 9


def recipe(axes, size, hop, signals, columns, widths=(1, 1, 1, 1, 1)):
    """`signals` are (axis, partner, shift, offset / 4096); `columns` are (slot, divisor's slot)."""
    plan = [1, axes, size, hop, len(signals), len(columns)] + list(widths)
    for number, (axis, partner, shift, offset) in enumerate(signals, 1):
        wanted = sum({1 << (slot & 15) for pair in columns for slot in pair if slot >> 4 == number})
        plan += [wanted, partner, axis, shift + 128, offset + 32767]
    for pair in columns:
        plan += list(pair)
    return struct.pack("<%dH" % len(plan), *plan) + b"\0x"


def rows(data, columns, readings, typecode):
    plan, state = stream.begin(data, columns, typecode)
    sample, row = array(typecode, [0] * plan[1]), array("h", [0] * columns)
    for reading in readings:
        for axis, value in enumerate(reading):
            sample[axis] = value
        if stream.store(0, 1, state, plan, stream.halves(sample)):
            stream.fill_row(state, plan, row)
            yield list(row)


def clipped(value):
    return max(-32767, min(32767, value))


def root(number):
    return max([n for n in range(int(number**0.5) - 2, int(number**0.5) + 3) if n >= 0 and n * n <= number])


def by_definition(values, partner, widths):
    size, half = len(values), len(values) // 2
    mean = sum(values) // size
    upper, lower = [v for v in values if v > mean], [v for v in values if v <= mean]
    found = [
        mean,
        (sum(values[-half:]) - sum(values[:half])) // half,
        min(values),
        max(values),
        max(values) - min(values),
        sum([abs(value - mean) for value in values]) // size,
        sum(upper) // len(upper) if upper else mean,
        sum(lower) // len(lower),
        len(upper),
        2 * sum([other - sum(partner) // size for v, other in zip(values, partner) if v > mean]) // size,
    ]
    for width in widths:
        sums = [sum(values[at : at + width]) for at in range(0, size - width + 1, width)]
        found.append(sum([abs(a - b) for a, b in zip(sums, sums[1:])]) // ((len(sums) - 1) * width))
    return found


def test_features_follow_their_definitions():
    chance = Random(1)
    signals = [(0, 1, 0, 0), (1, 2, 0, 0), (2, 0, 0, 0), (MAGNITUDE, 3, 0, 0)]
    columns = [(16 * signal + place, 0) for signal in range(1, 5) for place in range(15)]
    columns += [(16 + FOLLOW, 32 + SPREAD), (48 + 4, 48 + SPREAD), (32 + 1, 16 + SPREAD)]
    for size, hop, widths in ((2, 1, [1] * 5), (7, 9, (1, 1, 2, 2, 3)), (64, 32, (1, 2, 5, 8, 32))):
        for reach in (1, 40, 65535):
            readings = [
                [chance.below(reach) - reach // 2, reach // 2 * (-1) ** n, chance.below(reach) // 2]
                for n in range(size + 2 * hop)
            ]
            series = [list(axis) for axis in zip(*readings)]
            series.append([2 * min(16383, root(sum([v * v // 4 for v in reading]))) for reading in readings])
            found = list(rows(recipe(3, size, hop, signals, columns, widths), len(columns), readings, "h"))
            assert len(found) == 3
            for number, row in enumerate(found):
                held = [values[number * hop : number * hop + size] for values in series]
                x, y, z, length = [by_definition(held[n], held[signals[n][1]], widths) for n in range(4)]
                ratios = [(x[FOLLOW], y[SPREAD]), (z[4], z[SPREAD]), (y[1], x[SPREAD])]
                expected = x + y + z + length + [1000 * a // max(b, 1) for a, b in ratios]
                assert row == [clipped(value) for value in expected]


def test_the_largest_window_does_not_overflow():
    columns = [(16 + place, 0) for place in range(15)]
    most = 32767
    readings = ([most if n >> 11 else -most] for n in range(4096))
    data = recipe(1, 4096, 1, [(0, 0, 0, 0)], columns, (1, 2, 64, 1024, 2048))
    (row,) = rows(data, 15, readings, "h")
    assert row == [0, most, -most, most, most, most, most, -most, 2048, most, 16, 32, 1040, 21844, most]


def sample_of(value, typecode, shift, offset=0):
    data = recipe(1, 2, 1, [(0, 0, shift, offset)], [(16 + MEAN, 0)])
    return next(rows(data, 1, [[value], [value]], typecode))[0]


def test_every_typecode_rounds_a_reading_alike_and_saturates():
    ranges = {"h": (-32768, 32767), "H": (0, 65535), "i": (-(2**31), 2**31 - 1), "f": (-(2**24), 2**24)}
    for value in (0, 1, -1, 6, -6, 1000, 32767, -32768, 65535, 101325, -(2**24), 2**31 - 1, -(2**31)):
        for shift, offset in ((0, 0), (-2, 0), (5, 0), (7, 3166), (-17, 0), (-60, 0), (28, 0), (60, -9)):
            exact = ((value << 61 + shift) + (1 << 60) >> 61) - 4096 * offset
            for typecode, (low, high) in ranges.items():
                if low <= value <= high:
                    assert sample_of(value, typecode, shift, offset) == clipped(exact), (value, shift)
    decimals = ((0.961, 7873), (-0.281, -2302), (1e-30, 0), (-0.0, 0), (-1e30, -32767), (float("inf"), 32767))
    for value, expected in decimals:
        assert sample_of(value, "f", 13) == expected


def level_model():
    """Says "high" where the mean of four readings of the second axis is above 50."""
    model = id3.train(id3.Table(["y_mean", "label"], [[0, "low"], [100, "high"]]), algorithm="id3")
    model.recipe = recipe(2, 4, 2, [(1, 0, 0, 0)], [(16 + MEAN, 0)])
    return id3.from_bytes(model.to_bytes())


def pushed(model, values, *options, **named):
    sample, push = model.stream(*options, **named)
    answers = []
    for value in values:
        sample[1] = value
        answers.append(push())
    return answers


def test_a_label_comes_at_each_hop():
    for typecode in "hHif":
        answers = pushed(level_model(), [0] * 4 + [200] * 5, typecode)
        assert answers == [None, None, None, "low", None, "high", None, "high", None]


def test_smoothing_ignores_a_blip_and_follows_a_change():
    values = [0] * 10 + [300, 0] + [0] * 8 + [300] * 10
    plain, smooth = [
        "".join([label[0] for label in pushed(level_model(), values, "h", smooth=n) if label]) for n in (1, 5)
    ]
    assert (plain, smooth) == ("llllhhlllhhhhh", "lllllllllllhhh")


def test_pushing_allocates_nothing():
    for typecode in "hf":
        push = level_model().stream(typecode, smooth=7)[1]
        before = gc.mem_alloc() if ON_BOARD else 0
        for _ in range(40):
            label = push()
        assert not ON_BOARD or gc.mem_alloc() == before
        assert label == "low"


def test_wrong_arguments_are_refused():
    model = level_model()
    for typecode, smooth in (("d", 1), ("", 1), ("h", 0), ("h", 2.5)):
        with raises(ValueError, "typecode of h, H, i or f, and smooth from 1"):
            model.stream(typecode, smooth)
    model.recipe = b""
    with raises(ValueError, "a model of recordings"):
        model.stream("h")


def test_a_recipe_that_would_reach_outside_its_arrays_is_refused():
    model = level_model()
    sound = model.recipe
    # The version, size, hop, signals, columns, a width, the partner, and a column's two slots.
    changes = zip((0, 2, 2, 3, 4, 5, 8, 8, 12, 16, 17), (2, 1, 4097, 0, 9, 2, 0, 3, 1, 32, 32))
    damaged = [sound[: 2 * at] + struct.pack("<H", value) + sound[2 * at + 2 :] for at, value in changes]
    for model.recipe in damaged + [sound[:length] for length in range(1, 36)]:
        with raises(ValueError, "recipe is damaged"):
            model.stream("h")

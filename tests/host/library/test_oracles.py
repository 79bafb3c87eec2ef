"""The learner and the number parser against independent arithmetic."""

import csv
import math
import random
import struct
from collections import Counter, defaultdict
from fractions import Fraction

import numpy
import pytest

import id3
from id3.base.keys import INFINITY, ZERO, between, float_of, key_of, key_of_text, text_of
from id3.data.inputs import Inputs
from id3.model.nodes import Node


def impurity(labels, criterion):
    shares = [count / len(labels) for count in Counter(labels).values()]
    return sum(share * (1 - share if criterion == "gini" else -math.log2(share)) for share in shares)


def cost(rows, side, criterion):
    """Return the children's mean impurity, or None if `side` does not part the rows."""
    parts = defaultdict(list)
    for row in rows:
        parts[side(row)].append(row[-1])
    if len(parts) > 1:
        return sum(len(part) * impurity(part, criterion) for part in parts.values()) / len(rows)
    return None


def every_split(rows, split):
    for column in range(len(rows[0]) - 1):
        values = list({row[column] for row in rows})
        known = [value for value in values if value is not None]
        if known and not isinstance(known[0], str):
            for limit in [-math.inf, *known]:
                for gap in (True, False):
                    yield lambda row, c=column, t=limit, gap=gap: gap if row[c] is None else row[c] <= t
        elif split == "multiway":
            yield lambda row, c=column: row[c]
        else:
            for bits in (
                range(1 << len(values)) if split == "subset" else (1 << n for n in range(len(values)))
            ):
                group = {value for n, value in enumerate(values) if bits >> n & 1}
                yield lambda row, c=column, group=group: row[c] in group


def check_every_node(tree, rows, criterion="entropy", split="multiway"):
    stack = [(0, rows)]
    while stack:
        index, rows = stack.pop()
        node = Node(tree, index)
        assert {tree.labels[label]: count for label, count in node.counts} == Counter(row[-1] for row in rows)
        if len({row[-1] for row in rows}) < 2:
            assert not node.kind
            continue
        costs = [c for side in every_split(rows, split) if (c := cost(rows, side, criterion)) is not None]
        assert bool(node.kind) == bool(costs)

        def child(row, index=index, node=node):
            column, value = node.column, row[node.column_index]
            return node.step(column.code(value) if column.kind else 0 if value is None else key_of(value))

        if costs:
            assert cost(rows, child, criterion) - min(costs) < 0.001
            stack += [(n, [row for row in rows if child(row) == n]) for n in node.children]


@pytest.mark.parametrize("name", ["car", "tic_tac_toe", "mushroom"])
def test_real_trees_split_best_and_match_wekas(shared, name):
    path = shared / "datasets" / f"{name}.csv"
    with open(path, newline="") as file:
        rows = [[None if cell == "?" else cell for cell in row] for row in list(csv.reader(file))[1:]]
    tree = id3.train(id3.read_csv(path), "id3")
    check_every_node(tree, rows)
    weka = (shared / "datasets" / "weka_id3" / f"{name}.txt").read_text().splitlines()

    def upper_levels(lines):  # further down, exact ties fall either way
        return sorted(
            line.replace(" ", "").rstrip(":") for line in lines if line.count("|") < 2 and "null" not in line
        )

    ours = [
        line
        for line, (node, *_) in zip(tree.lines(), list(id3.model.nodes.walk(tree))[1:], strict=True)
        if node.rows
    ]
    if name == "tic_tac_toe":  # the board is symmetric, so the ties begin at the second level
        ours, weka = ([line for line in lines if "|" not in line] for lines in (ours, weka))
    assert upper_levels(ours) == upper_levels(weka)


@pytest.mark.parametrize("seed", range(60))
def test_random_trees_split_best(seed):
    rng = random.Random(seed)
    split, criterion = ("multiway", "binary", "subset")[seed % 3], ("entropy", "gini")[seed % 2]
    pools = [
        rng.choice([list("abcde"), list(range(-3, 9)), [n / 8 for n in range(30)]])[: rng.randint(1, 30)]
        + [None] * rng.randint(0, 1)
        for _ in range(rng.randint(1, 4))
    ]
    classes = 2 if split == "subset" else rng.randint(2, 6)  # only for two is the best subset promised
    count = 1500 if seed < 6 else rng.randint(1, 80)
    rows = [[rng.choice(pool) for pool in pools] + [rng.randrange(classes)] for _ in range(count)]
    table = id3.Table([*"abcd"[: len(pools)], "y"], rows)
    check_every_node(id3.train(table, "id3", criterion=criterion, split=split), rows, criterion, split)


def exact_key(text):
    """Round a decimal to float32 by comparing fractions with the neighbours of numpy's guess."""
    value = abs(Fraction(text))
    with numpy.errstate(over="ignore"):
        guess = int(numpy.float32(min(value, 10**39)).view(numpy.uint32))

    def distance(bits):
        size = Fraction(2**128 if bits == 255 << 23 else struct.unpack("<f", struct.pack("<I", bits))[0])
        return abs(size - value), bits & 1

    bits = min((bits for bits in (guess - 1, guess, guess + 1) if 0 <= bits <= 255 << 23), key=distance)
    return ZERO - bits if text.startswith("-") else ZERO + bits


def test_text_is_rounded_exactly(tmp_path):
    rng = random.Random(0)
    texts = [
        "0",
        "-0.0",
        "1e-46",
        "7.1e-46",
        "3.4028235e38",
        "3.4028236e38",
        "-1e999",
        "16777217",
        "00.5",
        "5.",
    ]
    texts += list("123456789")
    for _ in range(3000):
        digits = str(rng.randrange(10 ** rng.randint(1, 22)))
        point = rng.randint(0, len(digits))
        power = rng.choice(["", "", f"e{rng.randint(-50, 40)}"])
        texts.append(f"{rng.choice('+-')}{digits[:point]}.{digits[point:]}{power}")
    for _ in range(500):  # ties between neighbouring floats, and a hair to either side
        key = rng.randrange(ZERO, INFINITY - 1)
        tie = int((Fraction(float_of(key)) + Fraction(float_of(key + 1))) / 2 * 10**160)
        texts += [f"{tie + hair}e-160" for hair in (-1, 0, 1)]
    for _ in range(1500):  # the same to as many digits as the reader's kernel takes in
        key = rng.randrange(ZERO + (1 << 23), INFINITY - 1)
        texts.append(f"{(float_of(key) + float_of(key + 1)) / 2:.{rng.randint(7, 17)}e}")
    texts += [str(rng.randrange(1 << 24, 1 << rng.randint(25, 60))) for _ in range(500)]
    keys = [exact_key(text) for text in texts]
    assert [key_of_text(text.encode()) for text in texts] == keys
    path = tmp_path / "numbers.csv"
    path.write_text("x\n" + "\n".join(texts))
    inputs = Inputs(id3.train(id3.Table(["x", "y"], [[0, 0]])), path, False)
    assert [key for values, end in inputs.batches() for key in values[:end]] == keys
    for text in ("-", ".", "e5", "1e", "1e+", "1.2.3", "0x10", "1 2", "in", "nap", "n", "1_000"):
        assert key_of_text(text.encode()) is None
        path.write_text(f"x,y\n{text},a\n")
        assert id3.read_csv(path).columns[0].categories == [text]


def test_keys_print_short_and_thresholds_stay_in_their_gap():
    rng = random.Random(1)
    for _ in range(2000):
        key = rng.randrange(2 * ZERO - INFINITY + 1, INFINITY)
        assert key_of_text(text_of(key).encode()) == key == key_of(float_of(key))
        above = min(INFINITY, key + rng.choice([1, 2, 1000, 1 << 24, 1 << 30]))
        assert key <= between(key, above) < above
        short = str(rng.randrange(1, 10**6) / 1000).removesuffix(".0")
        assert text_of(key_of(float(short))) == short


@pytest.mark.parametrize("log", ["sorted", "drifting", "skewed"])
def test_quantile_bins_spread_over_a_sensor_log(log):
    rng = random.Random(2)
    values = {
        "sorted": range(20000),
        "drifting": [n / 50 + rng.gauss(0, 3) for n in range(20000)],
        "skewed": [rng.expovariate(1) ** 4 for _ in range(20000)],
    }[log]
    table = id3.Table(["x", "y"], ([value, rng.randrange(2)] for value in values))
    assert max(Counter(table.store.cells[::2]).values()) < 0.04 * len(values)

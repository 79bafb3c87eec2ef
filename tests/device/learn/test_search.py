"""The integer scoring on counts that no table in RAM could give: a million rows must fit 31 bits."""

from array import array
from math import log

from id3.base.random import Random
from id3.data.store import Rows
from id3.learn.search import COLUMN, COST, EQUALS, MULTIWAY, THRESHOLD, Search, term


class Shape:
    """As much of a table as a search needs."""

    classes = (0, 1, 2)
    sizes = bytearray([5, 5, 5])
    missing = (0, 0, 0)
    row_count = 1_000_000
    memory = 1 << 16
    store = Rows(bytearray(4), 4)


def impurity(counts, gini):
    shares = [count / sum(counts) for count in counts if count]
    return sum([share * (1 - share if gini else -log(share) / log(2)) for share in shares])


def test_terms_follow_the_logarithm():
    entropy, gini = [Search(Shape, (0,), bytearray([THRESHOLD]), name).work for name in ("entropy", "gini")]
    for count in list(range(1, 600, 7)) + [4095, 4096, 46341, 65535, 777777, 1_000_000]:
        shift = 0 if count < 512 else 11
        assert abs(term(entropy, count, shift) * 2.0**shift / count / 65536 - log(count) / log(2)) < 1.5e-4
        assert abs(term(gini, count, shift) - (count * count >> shift)) <= 1


def test_the_best_split_of_a_million_rows_is_found():
    random = Random(7)
    totals = [500_000, 499_000, 1000]
    counts = array("I", [total << 8 | label for label, total in enumerate(totals)])
    cells = {}

    def count_rows(_):
        for (cell, label), rows in cells.items():
            search.histogram[3 * cell + label], search.marks[640 + cell] = rows, 1
        yield

    for gini in (0, 1) * 10:
        search = Search(Shape, range(3), bytearray([THRESHOLD, EQUALS, MULTIWAY]), ("entropy", "gini")[gini])
        search.count_rows = count_rows
        best = []
        for column in range(3):
            by_bin = [[0] * 3 for _ in range(4)]
            for label, total in enumerate(totals):
                edges = [0] + sorted([1 + random.below(total - 1) for _ in range(3)]) + [total]
                for at in range(4):
                    by_bin[at][label] = cells[5 * column + at + 1, label] = edges[at + 1] - edges[at]
            if column == 2:
                splits = [by_bin]
            else:
                sides = by_bin if column else [[sum(c) for c in zip(*by_bin[:n])] for n in (1, 2, 3)]
                splits = [[side, [total - count for total, count in zip(totals, side)]] for side in sides]
            best.append(
                min([sum([sum(part) / 1e6 * impurity(part, gini) for part in parts]) for parts in splits])
            )
        Shape.store.begin()
        for _ in search.find(Shape.store, 0, 1_000_000, counts, 3, 0):
            pass
        assert best[search.work[COLUMN]] - min(best) < 0.001
        assert abs(search.work[COST] / 1e6 / (0.5 if gini else 32) - min(best)) < 0.001

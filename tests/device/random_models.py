"""Generated models with every kind of node, and rows that sit on and beside their thresholds."""

from array import array

from id3.base.keys import INFINITY, ZERO, float_of, key_of
from id3.base.random import Random
from id3.columns import CATEGORY, CODED, NUMBER, UNUSED, Column
from id3.model.nodes import EQUALS, MULTIWAY, RANGES, SUBSET, THRESHOLD, Builder, Node
from id3.model.rows import encode, path
from id3.model.values import Scores, as_quantity
from id3.tree import Tree

WHOLE = {"h": (-32768, 32767), "H": (0, 65535), "i": (-(1 << 31), (1 << 31) - 1)}
# Where a type ends, a sign changes, or float32 stops holding every integer.
EDGES = (0, 1, -1, 32767, -32768, 65535, 1 << 24, -(1 << 24), (1 << 25) + 4, 1 << 30, 1 << 31, -(1 << 31))


def columns():
    return [
        Column("level", NUMBER),
        Column("colour", CATEGORY, ["red", "Green", "blue", "a", "A"]),
        Column("id", UNUSED),
        Column("tilt", NUMBER),
        Column("gear", CATEGORY, ["3", "1", "10", "4"]),
        Column("mode", CODED, ["off", "slow", "fast"]),
        Column("town", CATEGORY, ["t%d" % number for number in range(40)]),
        Column("light", NUMBER),
    ]


def pick(random, choices):
    return choices[random.below(len(choices))]


def threshold(random):
    kind = random.below(12)
    if kind < 5:
        return key_of((random.below(400) - 200) / pick(random, (1, 2, 10)))
    if kind < 7:
        return key_of(random.below(90000) - 30000)
    if kind < 10:
        return key_of(pick(random, EDGES)) + random.below(5) - 2
    return ZERO + pick(random, (1, -1)) * (random.below(255) << 23 | random.below(1 << 23))


def random_model(seed, nodes=60, trees=1, soft=False, deep=False, labels=("no", "yes", "maybe", "later")):
    """`deep` grows each tree as a chain."""
    random, builder, shape, roots = Random(seed), Builder(), columns(), []

    def leaf(least):
        counts = [(label, random.below(3) * (13000 if soft else 1)) for label in range(len(labels))]
        label = random.below(len(labels))
        counts[label] = (label, max(counts[label][1], least))
        return builder.leaf(label, counts if least or random.below(8) else ())

    for _ in range(trees):
        roots.append(leaf(1))
        open_nodes = [roots[-1]]
        while len(builder.nodes) // 4 - roots[-1] < nodes - 1:
            node = open_nodes.pop(random.below(len(open_nodes)))
            column = pick(random, (0, 0, 0, 0, 6) if deep else (0, 0, 1, 3, 3, 4, 5, 6, 7))
            kind, operand, branches = question(random, shape[column], builder.extras, deep and node + 1)
            saw_missing = not random.below(3)
            child = len(builder.nodes) // 4
            # In a chain, nearly every row goes on down the second branch.
            builder.split(node, kind, column, operand, child, int(deep) or random.below(2), saw_missing)
            children = [leaf(0) for _ in range(branches + (saw_missing and kind in (RANGES, MULTIWAY)))]
            open_nodes = children[1:2] if deep else open_nodes + children
    arrays = builder.nodes, builder.counts, builder.extras
    return Tree(
        shape, "answer", list(labels), "cart", arrays[0], arrays[1], arrays[2], array("I", roots), soft
    )


def valued_model(seed, trees, labels, most, counted):
    """Trees of two branches a test. A tree's leaves have one label, but for those of the third."""
    random, builder, shape, roots = Random(seed), Builder(), columns(), []

    def leaf():
        label = len(roots) if len(roots) != 3 else random.below(9)
        counts = [(0, 1 + random.below(9))] * counted
        return builder.leaf(label % max(1, len(labels)), counts, random.below(2 * most) - most)

    for _ in range(trees):
        roots.append(builder.node_count)
        open_nodes = [leaf()]
        while len(open_nodes) < 6:
            column = pick(random, (0, 0, 1, 3, 3, 4, 5, 6, 7))
            kind, operand, _ = question(random, shape[column], builder.extras, False)
            if kind not in (RANGES, MULTIWAY):
                node = open_nodes.pop(random.below(len(open_nodes)))
                builder.split(
                    node, kind, column, operand, builder.node_count, random.below(2), not random.below(3)
                )
                open_nodes += [leaf(), leaf()]
    return Tree(shape, "answer", labels, "boost", builder.nodes, builder.counts, builder.extras, roots)


def only_thresholds(tree, seed):
    """The same trees, as far as they have two branches, with a threshold for every test."""
    random, builder, roots = Random(seed), Builder(), []

    def copy(node):
        return builder.leaf(node.label_index, (), node.value if tree.answer and not node.kind else None), node

    for root in tree.roots:
        roots.append(builder.node_count)
        waiting = [copy(Node(tree, root))]
        for index, node in waiting:
            if len(node.children) > 1:
                builder.split(
                    index, THRESHOLD, pick(random, (0, 3, 7)), threshold(random), builder.node_count
                )
                waiting += [copy(Node(tree, node.children[0] + branch)) for branch in (0, 1)]
    return builder.like(tree, roots)


def boosted(seed, trees=5, labels=("no", "yes", "maybe")):
    tree = valued_model(seed, trees, list(labels), 200, False)
    tree.answer = Scores([64, 0, -30, 25][: len(labels) + 1])
    return tree


def regression(seed, trees=1):
    tree = valued_model(seed, trees, [], 30000, trees == 1)
    as_quantity(tree, key_of(-3.5), key_of(80), 30000, 1, trees)
    return tree


def question(random, column, extras, deep):
    """Return a node's kind, its operand, and how many branches it has for values that are not missing.

    In a chain `deep` counts up, and the thresholds rise with it.
    """
    choice, levels, at = random.below(10), len(column.categories), len(extras)
    if column.kind == NUMBER:
        if deep:
            return THRESHOLD, key_of(deep - 500), 2
        if choice < 2:
            edges = sorted({threshold(random) for _ in range(1 + random.below(4))})
            extras.extend(array("I", [len(edges) + 1] + edges))
            return RANGES, at, len(edges) + 1
        rare = (0, INFINITY, 2 * ZERO - INFINITY)
        return THRESHOLD, threshold(random) if random.below(12) else pick(random, rare), 2
    if deep or choice < 4:
        return EQUALS, 1 if deep else random.below(levels + 1), 2
    if choice < 7 and levels < 9:
        return MULTIWAY, levels, levels
    members = array("I", bytes(32))
    for code in list(range(1, levels + 1)) + [255]:
        members[code >> 5] |= random.below(2) << (code & 31)
    extras.extend(members)
    return SUBSET, at, 2


def random_rows(tree, count, seed=0, typecode="f", missing=True):
    """Rows of raw values that an array of this type can hold. None is a missing value.

    Each is the one before, with values moved to the thresholds of some nodes on its way.
    """
    random = Random(seed)

    def value(column, near):
        if missing and not random.below(10):
            return None
        if column.kind:
            return pick(random, column.categories + ["never seen"])
        key = min(max(pick(random, near) + random.below(3) - 1, 2 * ZERO - INFINITY), INFINITY)
        if typecode == "f":
            return float_of(key) or pick(random, (0.0, float("-0.0")))
        least, greatest = WHOLE[typecode]
        number = int(min(max(float_of(key), -3e9), 3e9))
        # Halfway to the next float32, an integer's rounding changes.
        number += pick(random, (0, 1, -1)) * pick(random, (0, 1, 2, 4, 32, 64, 128)) + random.below(3) - 1
        return min(max(number, least), greatest)

    rows = [[value(column, [key_of(30000)]) for column in tree.columns]]
    while len(rows) < count:
        row = rows[-1][:]
        for _ in range(3):
            way = path(tree, encode(tree, row), pick(random, tree.roots))[-pick(random, (2, 3, 4, 9999)) :]
            node = pick(random, way[:-1] or way)
            near = list(node.edges) if node.kind == RANGES else [node.operand or ZERO]
            row[node.column_index] = value(node.column, near)
        rows.append(row)
    return rows


def as_inputs(tree, row, missing=None):
    """A row as a predictor takes it."""
    absent = float("nan") if missing is None else missing
    return [
        absent if value is None else tree.code(at, value) if tree.columns[at].kind else value
        for at, value in enumerate(row)
    ]

"""Cutting subtrees back to leaves: for `Tree.prune`, to a number of nodes, or to a number of bytes."""

from array import array
from heapq import heappop, heappush

from ..base.errors import check_count, option, refuse
from ..viper import const, micropython, ptr8, ptr32, words
from .nodes import Builder, Node, first_trees, only_one_tree

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterable

    from ..base.random import Random
    from ..base.steps import Steps
    from ..tree import Tree

_NODES_A_STEP = const(64)
_GUESSES = const(5)
_MOST_ERRORS = const(1 << 22)


class Trimmer:
    """Marks nodes to become leaves by zeroing their `branches`; `rebuild` then drops what was below them.

    By node it has the first of its `children`, its training `rows`, and its `errors` were it a leaf.
    With `measured` false, run `measure` to its end first.
    """

    def __init__(self, tree: "Tree", measured: bool = True) -> None:
        count = tree.node_count
        self.tree = tree
        self.branches = bytearray(count)
        self.children, self.rows, self.errors = words(count), words(count), words(count)
        self.sizes = words(count)  # of each subtree, as `settle` left it
        self.values = array("i", bytes(4 * count if tree.answer else 0))
        if measured:
            _finish(self.measure())

    def measure(self) -> "Steps":
        tree = self.tree
        for index in range(tree.node_count):
            node = Node(tree, index)
            if node.kind:
                self.children[index], self.branches[index] = node.children[0], len(node.children)
            elif tree.answer:
                self.values[index] = node.value
            for label, count in node.counts:
                self.rows[index] += count
                if label != node.label_index:
                    self.errors[index] += count
            if not index % _NODES_A_STEP:
                yield
        if tree.answer:
            self._spread()

    def below(self, node: int) -> range:
        return range(self.children[node], self.children[node] + self.branches[node])

    def settle(self, costs: array, charges: array, price: int = 0) -> array:
        """Cut each node whose cost as a leaf is no more than its subtree's; return the subtrees' costs.

        A test costs its charge, `price` a branch, and what its children cost.
        """
        best = costs[:]
        _settle(len(best), self.children, self.branches, self.sizes, best, charges, price)
        return best

    def left(self) -> "list[int]":
        """Return the nodes that are still reached."""
        nodes = list(self.tree.roots)
        for node in nodes:
            nodes.extend(self.below(node))
        return nodes

    def rebuild(self) -> "Tree":
        return _finish(self.rebuilding())

    def rebuilding(self) -> "Steps":
        """Return what is left, numbered as the grower would have."""
        tree, builder, roots = self.tree, Builder(len(self.left())), []
        for root in tree.roots:
            roots.append(builder.node_count)
            waiting = [self._copy(root, builder)]
            while waiting:
                index, node = waiting.pop()
                if self.branches[node.index]:
                    builder.split_like(index, node, node.column_index, node.question, builder.node_count)
                    waiting.extend(reversed([self._copy(child, builder) for child in node.children]))
                if not index % _NODES_A_STEP:
                    yield
        return builder.like(tree, roots)

    def _copy(self, index: int, builder: Builder) -> "tuple[int, Node]":
        node = Node(self.tree, index)
        return builder.leaf(node.label_index, node.counts, self.values[index] if self.values else None), node

    def _spread(self) -> None:
        """Give each test the mean value of its leaves and, for errors, their squared distances from it."""
        rows, values = self.rows, self.values
        squares = [0] * len(rows)
        for node in range(len(rows) - 1, -1, -1):
            below = self.below(node)
            if below:
                total = sum([rows[child] for child in below]) or 1
                mean = (2 * sum([rows[child] * values[child] for child in below]) + total) // (2 * total)
                values[node] = mean
                squares[node] = sum([squares[c] + rows[c] * (values[c] - mean) ** 2 for c in below])
        unit = sum([squares[root] for root in self.tree.roots]) // _MOST_ERRORS + 1
        self.errors = array("I", (-(-square // unit) for square in squares))


def prune(
    tree: "Tree",
    count: "int | None",
    stops: "Iterable[tuple[int, Any]] | None",
    tries: int,
    seed: int,
    nodes: "Any",
) -> "Tree":
    """`Tree.prune`. For each validation row, `stops` gives the node where it stops and its label's index.

    For a number it gives the number, in place of an index.
    """
    only_one_tree(tree, "prune")
    if (nodes is None) == (count is None and stops is None):
        raise ValueError("prune takes nodes=, or count= or validation= or both")
    check_count("count", count, 0)
    if not isinstance(tries, int) or tries < 1 or (tries > 1 and (count is None or stops is None)):
        raise ValueError("tries must be 1 or more, and more than 1 needs count= and validation=")
    if not isinstance(seed, int):
        refuse("seed", "a whole number", seed)
    if not _can_be_cut(tree):
        raise ValueError("prune needs the training rows at each node, which this model does not keep")
    trimmer = Trimmer(tree)
    inner = [node for node, branches in enumerate(trimmer.branches) if branches]
    notes = []
    if nodes is not None:
        chosen = _named(trimmer, nodes)
    elif count is None:
        trimmer.settle(*_validation_errors(trimmer, stops))
        chosen = [node for node in trimmer.left() if trimmer.children[node] and not trimmer.branches[node]]
    elif count >= len(inner):
        chosen = inner
        if count > len(inner):
            notes.append("only %d nodes can be pruned, not %d; one leaf is left" % (len(inner), count))
    else:
        from ..base.random import Random

        chosen = _best_draw(trimmer, inner[1:], count, stops, tries, Random(seed))
    for node in chosen:
        trimmer.branches[node] = 0
    result: Any = trimmer.rebuild()
    result.pruned = sorted(chosen)
    result.notes = notes
    return result


def cap(tree: "Tree", most: int) -> "Steps":
    """Return the model cut to at most `most` nodes, or to a leaf a tree.

    It gives up the tests that save the fewest training errors for their size.
    """
    most = max(most, len(tree.roots))
    if tree.node_count <= most:
        return tree
    if not tree.counts:
        raise ValueError("a model that keeps no counts cannot be cut")
    trimmer = Trimmer(tree, False)
    yield from trimmer.measure()
    yield from _price_out(trimmer, most)
    yield from _cut_twigs(trimmer, most)
    return (yield from trimmer.rebuilding())


def fit(tree: "Tree", max_bytes: int) -> "Steps":
    """Return as much of the model as fits a file of `max_bytes`.

    First goes what changes no prediction; then the least useful tests or, if no counts tell which those
    are, the last trees.
    """
    from .compact import lean
    from .save import size

    if size(tree) <= max_bytes:
        return tree
    by_nodes, trees, nodes = _can_be_cut(tree), len(tree.roots), tree.node_count
    best, low, high = None, trees - 1 if by_nodes and tree.answer else 0, (nodes if by_nodes else trees) + 1
    amount, before, needed_before, guesses = max(low + 1, min(high - 1, max_bytes)), 0, 0, _GUESSES
    while low + 1 < high:
        kept = len(tree.roots) if by_nodes else amount
        # Voters cut to under a third of their size do worse than fewer and fuller ones.
        while by_nodes and not tree.answer and kept > 1 and (kept - 1) ** 2 * nodes > 3 * trees**2 * amount:
            kept -= 1 + (kept & 1)
        smaller = first_trees(tree, kept) if kept < len(tree.roots) else tree
        if by_nodes:
            smaller = yield from cap(smaller, amount)
        model = lean(smaller)
        yield
        needed = size(model)
        if needed > max_bytes:
            high, tree = amount, smaller
        else:
            low, best = amount, model
            if max_bytes - needed < max_bytes >> 7:
                break
        # A trial is slow, and size is nearly a straight line: follow that before falling back on halves.
        guess, guesses = (low + high) >> 1, guesses - 1
        if guesses > 0 and needed != needed_before:
            guess = amount + (max_bytes - needed) * (amount - before) // (needed - needed_before)
        amount, before, needed_before = max(low + 1, min(guess, high - 1)), amount, needed
        del model, smaller  # a board needs their room for the next trial
        yield
    if not best:
        raise ValueError("%s is too few: the least model takes %d" % (option("max_bytes", max_bytes), needed))
    return best


def _can_be_cut(tree: "Tree") -> bool:
    """Does each test know what it would answer as a leaf?"""
    return bool(tree.counts) and not (tree.answer and tree.labels) and not (tree.lean and tree.soft)


def _finish(steps: "Steps") -> "Any":
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value


def _named(trimmer: Trimmer, nodes: "Any") -> "list[int]":
    try:
        chosen = set(nodes)
    except TypeError:
        chosen = {None}
    for node in chosen:
        if not hasattr(node, "__index__") and not isinstance(node, int):
            refuse("nodes", "a list of node numbers, such as [3, 7]", nodes)
        if not (0 <= node < len(trimmer.branches) and trimmer.branches[node]):
            raise ValueError("node %d is not an inner node of this tree" % node)
    return list(chosen)


def _best_draw(
    trimmer: Trimmer, inner: "list[int]", count: int, stops: "Any", tries: int, random: "Random"
) -> "list[int]":
    """`inner` leaves out the root: pruning it would undo every other choice."""
    if tries > 1:
        as_leaf, stopped = _validation_errors(trimmer, stops)
    whole, best = trimmer.branches, None
    for _ in range(tries):
        random.shuffle(inner)
        score = 0, 0
        if tries > 1:
            trimmer.branches = branches = whole[:]
            for node in inner[:count]:
                branches[node] = 0
            left = trimmer.left()
            score = sum([(stopped if branches[node] else as_leaf)[node] for node in left]), len(left)
        if not best or score < best[0]:
            best = score, inner[:count]
    trimmer.branches = whole
    return best[1] if best else []


def _validation_errors(trimmer: Trimmer, stops: "Any") -> "tuple[array, array]":
    """Return each node's errors were it a leaf, and those on the rows that stop there as it is."""
    tree, parents = trimmer.tree, _parents(trimmer)
    count, quantity = tree.node_count, tree.answer
    if quantity:
        exponent, step, base = quantity.numbers
        answers: Any = [base + step * value for value in trimmer.values]
    else:
        answers = bytes([Node(tree, node).label_index for node in range(count)])
    as_leaf, stopped = [0] * count, [0] * count
    for stop, label in stops:
        if quantity:
            label = round(label * 10**-exponent)
        node = stop
        while True:
            error = (answers[node] - label) ** 2 if quantity else answers[node] != label
            as_leaf[node] += error
            stopped[node] += error * (node == stop)
            if not node:
                break
            node = parents[node]
    unit = (max(as_leaf) + sum(stopped) >> 28) + 1  # so that the kernel's sums fit
    return array("I", (sum_ // unit for sum_ in as_leaf)), array("I", (sum_ // unit for sum_ in stopped))


def _parents(trimmer: Trimmer) -> array:
    parents = words(len(trimmer.branches))
    for node in range(len(parents)):
        for child in trimmer.below(node):
            parents[child] = node
    return parents


def _price_out(trimmer: Trimmer, most: int) -> "Steps":
    """Raise the price of a node as far as leaves the model too large: one step more may cut far too much."""
    roots = trimmer.tree.roots
    costs, free = array("I", (errors << 4 for errors in trimmer.errors)), words(len(trimmer.errors))
    low, high = -1, min(max([costs[root] for root in roots]), 1 << 22)
    while low + 1 < high:
        price, before = (low + high) >> 1, trimmer.branches[:]
        trimmer.settle(costs, free, price)
        if sum([trimmer.sizes[root] for root in roots]) < most:
            high, trimmer.branches = price, before
        else:
            low = price
        yield


def _cut_twigs(trimmer: Trimmer, most: int) -> "Steps":
    """Cut tests that have only leaves below them, one at a time."""
    branches, errors, roots = trimmer.branches, trimmer.errors, set(trimmer.tree.roots)
    left, parents = trimmer.left(), _parents(trimmer)
    twigs: list[tuple[int, int, int]] = []

    def offer(node: int) -> None:
        saved = errors[node]
        for child in trimmer.below(node):
            if branches[child]:
                return
            saved -= errors[child]
        heappush(twigs, ((saved << 8) // branches[node], trimmer.rows[node], node))

    for node in left:
        if branches[node]:
            offer(node)
            yield
    size = len(left)
    while size > most:
        node = heappop(twigs)[2]
        size -= branches[node]
        branches[node] = 0
        if node not in roots:
            offer(parents[node])
        yield


@micropython.viper
def _settle(
    node: int, children: ptr32, branches: ptr8, sizes: ptr32, best: ptr32, charges: ptr32, price: int
):
    while node:  # children come after their parent
        node -= 1
        size = 1
        cost = charges[node] + price * branches[node]
        for child in range(children[node], children[node] + branches[node]):
            size += sizes[child]
            cost += best[child]
        if size > 1:
            if cost < best[node]:
                best[node] = cost
            else:
                branches[node] = 0
                size = 1
        sizes[node] = size

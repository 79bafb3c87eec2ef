"""`algorithm="auto"`: ID3 with its successors' safeguards. docs/algorithms.md gives the reasons."""

from array import array

from ..viper import const, micropython, ptr32, words
from .grow import NODE_COUNT, Grower
from .identifiers import usable
from .search import BRANCHES, CHOICES, COST, END, FEW_ROWS, KIND, LEAST, SHIFT, START, TERMS, THRESHOLD, WHOLE
from .thresholds import places_of

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..base.steps import Status, Steps
    from ..data.table import Table
    from ..tree import Tree

# A threshold that saves fewer bits than it costs may still open the way to good ones, as in XOR.
_MOST_DOUBTS = const(6)  # in a row
_PROOF = const(20 * 16)  # the 16ths of a bit that its subtree must then save
_MOST_DOUBTS_ON_FEW = const(2)  # among few rows, where it need only break even

_LEAST_TO_PRUNE = const(20)  # fewer rows cannot tell noise from what someone meant to teach

# Pruning at confidence 0.15, in 256ths.
_Z = const(266)  # the normal deviate
_Z_SQUARED = const(_Z * _Z >> 8)
_LOG = const(486)  # -ln(0.15)
_BRANCH_PRICE = const(8)  # of an error: a test that all but ties with a leaf is not worth its RAM


def learn(status: "Status", table: "Table", options: "dict[str, Any]") -> "Steps":
    columns, notes = usable(table)
    tree = yield from _best_tree(status, table, columns, options)
    if notes and tree.node_count == 1:
        # Nothing else tells the classes apart, so what looked like a counter may be a sorted measurement.
        more, notes = usable(table, False)
        if more != columns:
            tree = yield from _best_tree(status, table, more, options)
    tree.notes = notes
    return tree


def _best_tree(status: "Status", table: "Table", columns: "list[int]", options: "dict[str, Any]") -> "Steps":
    """Grow a yes/no tree and, if it could differ, a multiway one; return the more promising."""
    if table.row_count < _LEAST_TO_PRUNE:
        status.begin("training", table.row_count)
        options = dict(options, split=options["split"] or "multiway")
        grower: Grower = _TrustingGrower(table, columns, options, places=places_of(table, columns))
        yield from grower.grow(status)
        return (yield from grower.model())
    splits = [options["split"] or "subset"]
    if not options["split"] and any([table.lows[at] is None and table.sizes[at] > 3 for at in columns]):
        splits.append("multiway")
    status.begin("training", table.row_count * len(splits))
    best: Any = None
    for split in splits:
        grower = CautiousGrower(table, columns, dict(options, split=split))
        yield from grower.grow(status)
        tree = yield from grower.model()
        if options["max_nodes"]:
            tree = _pruned_again(tree)
        estimate = _leaf_errors(tree.nodes, tree.counts, 0, tree.node_count)
        if not best or estimate < best[0]:
            best = estimate, tree
    return best[1]


def _pruned_again(tree: "Tree") -> "Tree":
    """A test may have paid its way only through others that `max_nodes` has since cut."""
    from ..model.prune import Trimmer

    trimmer, count = Trimmer(tree), tree.node_count
    errors = array("I", (_expected_errors(tree.nodes, tree.counts, node) for node in range(count)))
    trimmer.settle(errors, words(count), _BRANCH_PRICE)
    return trimmer.rebuild()


class _TrustingGrower(Grower):
    """Drops only the tests that change no answer."""

    def accept(self, node: int) -> bool:
        return True

    def finish(self, node: int) -> None:
        nodes = self.nodes
        label = nodes[4 * node] & 0xFF00
        if all([nodes[at] == label for at in range(4 * nodes[4 * node + 1], 4 * self.path[NODE_COUNT], 4)]):
            self.cut(node)


class _Test:
    """A test whose subtree is still growing. Bits are in 16ths, and errors in 256ths."""

    saved = 0  # the bits saved here and below, less those charged
    doubts = 0  # how many doubtful tests in a row end with this one
    errors = 0  # of its branches, and of those children that stay tests
    needed = False  # whether some class has all its rows in one leaf below, and so would be lost
    proof = branches = 0


class CautiousGrower(Grower):
    """Prunes each subtree as soon as it is grown, so that RAM never holds the unpruned tree."""

    def __init__(self, table: "Table", columns: "Any", options: "dict[str, Any]") -> None:
        super().__init__(table, columns, options, places=places_of(table, columns))
        self.rarest = min([count for count in table.class_counts if count])
        self.search.work[LEAST] = min(2, self.rarest)
        self.charging = options["criterion"] != "gini"
        self.tests = [_Test()]  # by depth, after one for the root's parent; reused, as making one is slow
        self.depth = 0

    def accept(self, node: int) -> bool:
        work, tests = self.search.work, self.tests
        few = work[END] - work[START] < FEW_ROWS
        surplus, doubts = self.charging and self._surplus(few), 0
        if surplus < 0:
            if work[KIND] == THRESHOLD:
                doubts = tests[self.depth].doubts + 1
                if doubts > (_MOST_DOUBTS_ON_FEW if few else _MOST_DOUBTS):
                    return False
            else:
                surplus = 0
        self.depth += 1
        if self.depth == len(tests):
            tests.append(_Test())
        test = tests[self.depth]
        test.saved, test.doubts, test.proof = surplus, doubts, 0 if few else _PROOF
        test.branches = work[BRANCHES]
        test.errors, test.needed = _BRANCH_PRICE * test.branches, False
        return True

    def finish(self, node: int) -> None:
        nodes, counts, test = self.nodes, self.counts, self.tests[self.depth]
        self.depth -= 1
        parent, child = self.tests[self.depth], nodes[4 * node + 1]
        if test.needed or (self.rarest < FEW_ROWS and self._holds_a_class(child, test.branches)):
            parent.needed = test.needed = True
        if test.needed or not test.doubts or test.saved >= test.proof:
            parent.saved += test.saved
            if self.class_weights:
                leaves = [at for at in range(child, child + test.branches) if not nodes[4 * at] & 7]
                errors, alone = sum(map(self._weighted_errors, leaves)), self._weighted_errors(node)
            else:
                errors = _leaf_errors(nodes, counts, child, child + test.branches)
                alone = _expected_errors(nodes, counts, node)
            errors += test.errors
            if test.needed or errors < alone:
                parent.errors += errors
                return
        self.cut(node)

    def _weighted_errors(self, node: int) -> int:
        nodes, at = self.nodes, 4 * node
        entries = self.counts[nodes[at - 1] if at else 0 : nodes[at + 3]]
        weight = self.class_weights.of_an_error(entries, nodes[at] >> 8 & 255)
        return _expected_errors(nodes, self.counts, node) * weight // self.class_weights.mean

    def _holds_a_class(self, first: int, count: int) -> bool:
        for end in range(4 * first + 3, 4 * (first + count), 4):
            if self.nodes[end] - self.nodes[end - 4] == 1:
                entry = self.counts[self.nodes[end] - 1]
                if entry >> 8 == self.table.class_counts[entry & 255]:
                    return True
        return False

    def _surplus(self, few: bool) -> int:
        """Return the entropy that the best test saves less what it was charged, in 16ths of a bit."""
        work = self.search.work
        whole = self.class_weights.whole_cost(work) if self.class_weights else work[WHOLE]
        saved, shift = whole - work[COST], work[SHIFT]
        if few and work[KIND] == THRESHOLD:  # the search left this charge out
            saved -= work[TERMS + work[CHOICES] - 1] // (work[CHOICES] - 1)
        return (saved + (1 << (11 - shift))) >> (12 - shift)


@micropython.viper
def _leaf_errors(nodes: ptr32, counts: ptr32, first: int, last: int) -> int:
    """Return the errors to expect of the leaves among some nodes."""
    total = 0
    for node in range(first, last):
        if not nodes[4 * node] & 7:
            total += int(_expected_errors(nodes, counts, node))
    return total


@micropython.viper
def _expected_errors(nodes: ptr32, counts: ptr32, node: int) -> int:
    """Return the upper confidence limit of a node's errors as a leaf."""
    size = 0
    errors = 0
    for at in range(nodes[4 * node - 1] if node else 0, nodes[4 * node + 3]):
        size += counts[at] >> 8
        if counts[at] & 255 != nodes[4 * node] >> 8 & 255:
            errors += counts[at] >> 8
    if not errors:  # size * (1 - 0.15 ** (1 / size)), by a Pade approximant
        if size > 4096 or not size:
            return _LOG if size else 0
        return (_LOG * size << 8) // ((size << 8) + (_LOG >> 1) + (_LOG * _LOG >> 8) // (12 * size))
    halves = 2 * errors + 1  # Wilson's limit, with half an error added for continuity
    variance = ((halves * (1024 - (halves << 9) // size) >> 3) + (_Z_SQUARED >> 2)) << 4
    root = 0
    bit = 1 << 14
    while bit:
        if (root + bit) * (root + bit) <= variance:
            root += bit
        bit >>= 1
    upper = (halves << 7) + (_Z_SQUARED >> 1) + (_Z * root >> 6)
    return upper - (upper // size if size > 4096 else upper * _Z_SQUARED // ((size << 8) + _Z_SQUARED))

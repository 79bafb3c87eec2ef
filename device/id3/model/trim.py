"""Cutting subtrees back to leaves: the one bottom-up pass behind every kind of pruning."""

from ..tree import Tree
from ..viper import const, micropython, ptr8, ptr32, words

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from array import array


_RANGES = const(2)
_SUBSET = const(4)
_MULTIWAY = const(5)


class Trimmer:
    """Marks nodes of `tree` to become leaves by zeroing their `branches`; `rebuild` then drops the rest."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.branches = bytearray(tree.node_count)
        self.rows = words(tree.node_count)
        self.errors = words(tree.node_count)
        self.sizes = words(tree.node_count)  # of each subtree, as `settle` left it
        self._measure(tree.nodes, tree.counts, tree.extras, tree.node_count)

    def settle(self, costs: "array", charges: "array", price: int = 0) -> "array":
        """Cut each node whose cost as a leaf is no more than its subtree's; return the subtrees' costs.

        A test costs its charge, `price` a branch, and what its children cost.
        """
        best = costs[:]
        self._settle(self.tree.nodes, best, charges, price, len(best))
        return best

    def rebuild(self) -> Tree:
        """Return what is left, numbered as the grower would have."""
        tree, count = self.tree, len(self.branches)
        self._settle(tree.nodes, self.sizes, self.sizes, -1, count)
        roots, total = [], 0
        for root in tree.roots:
            roots.append(total)
            total += self.sizes[root]
        nodes, counts, extras = words(4 * total), words(len(tree.counts)), words(len(tree.extras))
        sources, stack, used = words(total), words(total), 0
        for old, new in zip(tree.roots, roots):
            sources[new] = old
            used = self._copy(new, sources, stack, nodes, extras, used)
        _copy_counts(tree.nodes, tree.counts, sources, total, nodes, counts)
        return Tree(
            tree.columns,
            tree.label_name,
            tree.labels,
            tree.algorithm,
            nodes,
            counts[: nodes[-1]],
            extras[:used],
            roots,
            tree.soft,
        )

    @micropython.viper
    def _measure(self, nodes: ptr32, counts: ptr32, extras: ptr32, count: int):
        branches = ptr8(self.branches)
        rows = ptr32(self.rows)
        errors = ptr32(self.errors)
        at = 0
        for node in range(count):
            head = nodes[4 * node]
            if head & 7 == _MULTIWAY:
                branches[node] = nodes[4 * node + 2] + (head >> 3 & 1)
            elif head & 7 == _RANGES:
                branches[node] = extras[nodes[4 * node + 2]] + (head >> 3 & 1)
            elif head & 7:
                branches[node] = 2
            while at < nodes[4 * node + 3]:
                rows[node] += counts[at] >> 8
                if counts[at] & 255 != head >> 8 & 255:
                    errors[node] += counts[at] >> 8
                at += 1

    @micropython.viper
    def _settle(self, nodes: ptr32, best: ptr32, charges: ptr32, price: int, node: int):
        """With a negative price, only bring `sizes` up to date."""
        branches = ptr8(self.branches)
        sizes = ptr32(self.sizes)
        while node:  # children come after their parent
            node -= 1
            size = 1
            cost = charges[node] + price * branches[node]
            for child in range(nodes[4 * node + 1], nodes[4 * node + 1] + branches[node]):
                size += sizes[child]
                cost += best[child]
            if price >= 0 and size > 1:
                if cost < best[node]:
                    best[node] = cost
                else:
                    branches[node] = 0
                    size = 1
            sizes[node] = size

    @micropython.viper
    def _copy(self, root: int, sources: ptr32, stack: ptr32, nodes: ptr32, extras: ptr32, used: int) -> int:
        """Copy one tree, noting each node's old number in `sources`; return the extras now used."""
        branches = ptr8(self.branches)
        old_nodes = ptr32(self.tree.nodes)
        old_extras = ptr32(self.tree.extras)
        free = root + 1
        stack[0] = root
        waiting = 1
        while waiting:
            waiting -= 1
            node = stack[waiting]
            old = sources[node]
            head = old_nodes[4 * old]
            count = branches[old]
            nodes[4 * node] = head if count else head & 0xFF00
            if not count:
                continue
            nodes[4 * node + 1] = free
            nodes[4 * node + 2] = old_nodes[4 * old + 2]
            if head & 7 == _SUBSET or head & 7 == _RANGES:
                start = old_nodes[4 * old + 2]
                nodes[4 * node + 2] = used
                for at in range(start, start + (8 if head & 7 == _SUBSET else old_extras[start])):
                    extras[used] = old_extras[at]
                    used += 1
            for branch in range(count):
                sources[free + branch] = old_nodes[4 * old + 1] + branch
                stack[waiting + count - 1 - branch] = free + branch
            waiting += count
            free += count
        return used


@micropython.viper
def _copy_counts(
    old_nodes: ptr32, old_counts: ptr32, sources: ptr32, total: int, nodes: ptr32, counts: ptr32
):
    used = 0
    for node in range(total):
        old = sources[node]
        for at in range(old_nodes[4 * old - 1] if old else 0, old_nodes[4 * old + 3]):
            counts[used] = old_counts[at]
            used += 1
        nodes[4 * node + 3] = used

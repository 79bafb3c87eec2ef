"""`max_nodes`: gives up the tests that save the fewest training errors for their size."""

from array import array
from heapq import heappop, heappush

from ..viper import const, words
from .trim import Trimmer

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..steps import Steps
    from ..tree import Tree


def cap(tree: "Tree", most: int) -> "Steps":
    """Return a single tree cut to at most `most` nodes."""
    if tree.node_count <= most:
        return tree
    trimmer = Trimmer(tree)
    costs, free = array("I", (errors << 4 for errors in trimmer.errors)), words(tree.node_count)
    # Raise the price of a node as far as leaves the tree too large: one step more may cut far too much.
    low, high = -1, min(costs[0], 1 << 22)
    while low + 1 < high:
        price, before = (low + high) >> 1, trimmer.branches[:]
        trimmer.settle(costs, free, price)
        if trimmer.sizes[0] < most:
            high, trimmer.branches = price, before
        else:
            low = price
        yield
    tree = trimmer.rebuild()

    # Then cut tests that have only leaves below them, one at a time.
    trimmer = Trimmer(tree)
    nodes, branches, errors = tree.nodes, trimmer.branches, trimmer.errors
    parents = words(tree.node_count)
    twigs: list[tuple[int, int, int]] = []

    def offer(node: int) -> None:
        children = range(nodes[4 * node + 1], nodes[4 * node + 1] + branches[node])
        saved = errors[node]
        for child in children:
            if branches[child]:
                return
            saved -= errors[child]
        heappush(twigs, ((saved << 8) // len(children), trimmer.rows[node], node))

    for node in range(tree.node_count):
        if branches[node]:
            for branch in range(branches[node]):
                parents[nodes[4 * node + 1] + branch] = node
            offer(node)
            yield
    size = tree.node_count
    while size > most:
        node = heappop(twigs)[2]
        size -= branches[node]
        branches[node] = 0
        if node:
            offer(parents[node])
        yield
    return trimmer.rebuild()

"""The model as tables that the page's script can follow a row through, asked of the model's own `step`."""

from typing import Any

from id3.base.keys import INFINITY, float_of, text_of
from id3.columns import NUMBER
from id3.model.nodes import RANGES, UNSEEN, Node, tested
from id3.model.values import NO_TOTAL, Quantity, Scores
from id3.tree import Tree

MOST_NODES = 20_000


def routes(tree: Tree) -> dict[str, Any] | None:
    """Return None for a model with no test, or one too large to copy into a page."""
    if not len(tree.roots) < tree.node_count <= MOST_NODES:
        return None
    answer = tree.answer
    found: dict[str, Any] = {
        "roots": list(tree.roots),
        "nodes": [_node(Node(tree, index)) for index in range(tree.node_count)],
        "labels": list(map(str, tree.labels)),
    }
    if isinstance(answer, Quantity):
        found["number"] = list(answer.numbers)
    if isinstance(answer, Quantity | Scores):
        found["starts"] = [start - NO_TOTAL for start in answer.starts()]
    elif not answer:
        found["starts"] = [0] * len(tree.labels)
    return found


def fields(tree: Tree) -> list[dict[str, Any]]:
    """Describe an input for each column that the model tests."""
    columns = {index: tree.columns[index] for index in tested(tree)}
    return [
        {
            "index": index,
            "name": column.name,
            "categories": column.categories if column.kind != NUMBER else None,
            "range": f"{text_of(column.low)} to {text_of(column.high)}" if column.low else "",
        }
        for index, column in columns.items()
    ]


def _node(node: Node) -> list[Any]:
    """[label, what it adds] and, for a test: column, where a missing value goes, edges, where others go."""
    tree = node.tree
    stop = [node.label_index, node.value if tree.answer else 1]
    if not node.kind:
        return stop
    if node.column.kind == NUMBER:
        keys = [key for key in (node.edges if node.kind == RANGES else [node.operand]) if key]
        # JSON has no infinity; any number past float32 does as well.
        edges = [max(-1e300, min(edge, 1e300)) for edge in map(float_of, keys)]
        values = [*keys, INFINITY]
    else:
        edges, values = [], [*range(1, len(node.column.categories) + 1), UNSEEN]
    missing, *targets = (node.step(value) for value in (0, *values))
    return [*stop, node.column_index, missing, edges, targets]

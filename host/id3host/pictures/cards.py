"""What a picture says of each node, whatever its format."""

import heapq
from dataclasses import dataclass, field

from id3.model.anomaly import States
from id3.model.nodes import Node, walk
from id3.model.text import Condition, leaf_text
from id3.tree import Tree
from id3host.pictures.lettering import drawable, shorten

_FEWEST_NODES_A_TREE = 15  # a folded forest shows fewer trees rather than stumps
_MOST_NOTE_LETTERS = 160
_MOST_COLUMNS_A_STATE = 12
_SIDES = ("above the mean", "not above it"), ("raises it", "does not")  # the legend for a number


@dataclass(eq=False)
class Card:
    """A node as it is drawn."""

    index: int
    title: str
    """The column tested, or what a leaf answers."""
    detail: str
    number: str
    label_index: int | None
    """A leaf's place in the legend; None for a test."""
    counts: list[tuple[int, str, float]]
    """For each class present: its index, its count as text, and its share."""
    folded: bool = False
    empty: bool = False
    """No training row came here."""
    branch: str = ""
    """What takes a row here from the parent."""
    children: list["Card"] = field(default_factory=list)


class Drawing:
    """The cards of each tree, a parent before its children."""

    def __init__(self, tree: Tree, numbered: bool = False, most_nodes: int | None = None) -> None:
        self.label_name = drawable(tree.label_name)
        self.labels = [drawable(label) for label in tree.labels or _SIDES[len(tree.roots) > 1]]
        self.tree_count = len(tree.roots)
        self._numbered = numbered
        if isinstance(tree.answer, States):
            self.trees = [_cards_of_states(tree, most_nodes)]
            self.labels, self.node_count = self.labels[:1], len(self.trees[0])
            self.note = "A row that is far from every state is an anomaly"
            return
        roots, room = tree.roots, tree.node_count
        if most_nodes and most_nodes < room:
            roots, room = roots[: max(1, most_nodes // _FEWEST_NODES_A_TREE)], most_nodes
        self.trees = [[self._card(Node(tree, root))] for root in roots]
        self._open_largest_first(tree, room - len(roots))
        self.node_count = sum(map(len, self.trees))
        notes = [shorten(drawable(tree.answer.heading(tree)), _MOST_NOTE_LETTERS)] if tree.answer else []
        if self.node_count < tree.node_count:
            notes.append(f"{self.node_count:,} of {tree.node_count:,} nodes are shown")
        self.note = ". ".join(filter(None, notes))

    def heading(self, position: int) -> str:
        return f"Tree {position + 1} of {self.tree_count}" if self.tree_count > 1 else ""

    def _open_largest_first(self, tree: Tree, room: int) -> None:
        waiting = [(0, 0, cards[0].index, cards[0], cards) for cards in self.trees]
        while waiting:
            _, depth, index, card, cards = heapq.heappop(waiting)
            node = Node(tree, index)
            if len(node.children) > room:
                card.folded = True
                card.detail = f"{sum(1 for _ in walk(tree, index)) - 1:,} more nodes"
                continue
            room -= len(node.children)
            for branch, child_index in enumerate(node.children):
                child = Node(tree, child_index)
                drawn = self._card(child)
                drawn.branch = drawable(Condition(node, branch).values())
                card.children.append(drawn)
                cards.append(drawn)
                if child.kind:
                    rows = 0 if tree.soft else child.rows  # shares say nothing of size
                    heapq.heappush(waiting, (-rows, depth + 1, child_index, drawn, cards))

    def _card(self, node: Node) -> Card:
        tree = node.tree
        rows, soft = node.rows, tree.soft
        counts = [
            (label, f"{count / rows:.0%}" if soft else f"{count:,}", count / rows)
            for label, count in (() if tree.answer else node.counts)
        ]
        detail = "" if soft or not tree.counts else f"{rows:,} row{'s' * (rows != 1)}"
        number = f"[{node.index}] " if self._numbered else ""
        if node.kind:
            return Card(node.index, drawable(node.column.name), detail, number, None, counts)
        empty = bool(tree.counts) and not rows
        if empty:
            detail = "no rows"
        elif soft and rows:
            detail = f"{1 - node.errors / rows:.0%}"
        elif counts and node.errors:
            detail = f"{rows - node.errors:,} of {detail}"
        shade = node.label_index if tree.labels else int(node.value <= 0)
        return Card(node.index, drawable(leaf_text(node)), detail, number, shade, counts, empty=empty)

    def class_counts(self, card: Card) -> list[str]:
        return [f"{self.labels[label]}: {count}" for label, count, _ in card.counts]


def _cards_of_states(tree: Tree, most_nodes: int | None) -> list[Card]:
    """Under each state of an anomaly model hang its columns' usual values."""
    cards = [Card(0, "nearest state", "", "", None, [])]

    def add(parent: Card, title: str, detail: str, shade: int | None = None) -> Card:
        cards.append(Card(len(cards), drawable(title), shorten(drawable(detail)), "", shade, []))
        parent.children.append(cards[-1])
        return cards[-1]

    count = tree.answer.count
    room = min(_MOST_COLUMNS_A_STATE, max(0, (most_nodes - 1) // count - 2)) if most_nodes else None
    for state in range(count):
        usual = list(tree.answer.usual(tree, state))
        shown = usual[: _MOST_COLUMNS_A_STATE if room is None else room]
        card = add(cards[0], f"state {state + 1}", "")
        for name, values in shown:
            card = add(card, name, values)
        add(card, "normal", f"and {len(usual) - len(shown)} more columns" * (len(usual) > len(shown)), 0)
    return cards

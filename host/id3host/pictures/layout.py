"""Where each card goes: downwards while the tree fits a screen's width, and sideways when it does not."""

from dataclasses import dataclass, field

from id3host.pictures.cards import Card
from id3host.pictures.lettering import LINE_LENGTH, shorten, width, wrap

TITLE_SIZE = 14
SMALL_SIZE = 12
LINE_HEIGHT = 14
CARD_HEIGHT = 48
DOT_ROOM = 11  # a class's dot, before its count
COUNT_GAP = 7
SCREEN_WIDTH = 1100

_MOST_COUNTS = 4  # more classes than this are left to the bar and the tooltip
_MOST_BRANCH_LETTERS = 3 * LINE_LENGTH
_PADDING = 10
_GAP = 14
_ROW_GAP = 6
_BEND = 8
_STUB = 10  # the line left showing on each side of a branch's text

Point = tuple[float, float]


@dataclass(eq=False)
class Box:
    """A card with its text cut to fit. `x` and `y` are its top left corner."""

    card: Card
    x: float = 0
    y: float = 0
    path: str = ""
    """The line from the parent, as SVG path data."""
    branch_centre: Point = (0, 0)
    children: list["Box"] = field(default_factory=list)

    def __post_init__(self) -> None:
        card = self.card
        self.title = card.number + shorten(card.title)
        lists_counts = card.children and len(card.counts) <= _MOST_COUNTS
        counts = card.counts if lists_counts else []
        self.counts = [(label, text, DOT_ROOM + width(text, SMALL_SIZE)) for label, text, _ in counts]
        self.counts_width = sum(room + COUNT_GAP for *_, room in self.counts) - COUNT_GAP
        second_line = self.counts_width if self.counts else width(card.detail, SMALL_SIZE)
        bold = 1.06
        self.width = round(max(50, bold * width(self.title, TITLE_SIZE), second_line)) + 2 * _PADDING
        self.branch = wrap(shorten(card.branch, _MOST_BRANCH_LETTERS))
        self.branch_width = round(max(width(line, SMALL_SIZE) for line in self.branch)) + 6
        self.branch_height = LINE_HEIGHT * len(self.branch) + 2

    @property
    def middle(self) -> float:
        return self.x + self.width / 2


def arrange(trees: list[list[Card]]) -> list[list[Box]]:
    """Place each tree from (0, 0); all the trees of a forest grow the same way."""
    forest = [_boxes(cards) for cards in trees]
    spans = [_spans(boxes) for boxes in forest]
    fits = all(span[boxes[0]] <= SCREEN_WIDTH for boxes, span in zip(forest, spans, strict=True))
    for boxes, span in zip(forest, spans, strict=True):
        if fits:
            _downwards(boxes, span)
        else:
            _sideways(boxes[0])
    return forest


def _boxes(cards: list[Card]) -> list[Box]:
    boxes = {card: Box(card) for card in cards}
    for card, box in boxes.items():
        box.children = [boxes[child] for child in card.children]
    return list(boxes.values())


def _spans(boxes: list[Box]) -> dict[Box, float]:
    """The width of the strip that each box needs for itself and all below it."""
    spans: dict[Box, float] = {}
    for box in reversed(boxes):
        spans[box] = max(box.width + _GAP, box.branch_width + _GAP, sum(map(spans.__getitem__, box.children)))
    return spans


def _downwards(boxes: list[Box], spans: dict[Box, float]) -> None:
    drop = CARD_HEIGHT + 3 * _GAP + max(box.branch_height for box in boxes)
    starts = {boxes[0]: -_GAP / 2}
    for box in boxes:
        start = starts[box] + (spans[box] - sum(spans[child] for child in box.children)) / 2
        for child in box.children:
            starts[child], child.y = start, box.y + drop
            start += spans[child]
    for box in reversed(boxes):
        start, span = starts[box], spans[box]
        middle = (box.children[0].middle + box.children[-1].middle) / 2 if box.children else start + span / 2
        reach = (max(box.width, box.branch_width) + _GAP) / 2
        box.x = min(max(middle, start + reach), start + span - reach) - box.width / 2
        bottom = box.y + CARD_HEIGHT
        for child in box.children:
            x, level = child.middle, bottom + _GAP
            bend = max(-_BEND, min(_BEND, x - box.middle))
            child.path = (
                f"M{box.middle:.1f} {bottom}V{level}H{x - bend:.1f}q{bend:.1f} 0 {bend:.1f} {_BEND}V{child.y}"
            )
            child.branch_centre = x, (level + child.y) / 2 + 1


def _sideways(root: Box) -> None:
    """Give each leaf a row. A first branch leaves its parent to the right, and the others hang below it."""
    stack: list[tuple[Box, Box | None]] = [(root, None)]
    top = 0
    while stack:
        row = [stack.pop()]
        while row[-1][0].children:
            parent = row[-1][0]
            first, *others = parent.children
            first.x = parent.x + parent.width + first.branch_width + 2 * _STUB
            widest = max((child.branch_width for child in others), default=0)
            for child in reversed(others):
                child.x = parent.x + _GAP + widest + 2 * _STUB
                stack.append((child, parent))
            row.append((first, parent))
        height = max(CARD_HEIGHT, *(box.branch_height for box, _ in row))
        for box, source in row:
            box.y = top + (height - CARD_HEIGHT) / 2
            if source:
                _join_sideways(source, box)
        top += height + _ROW_GAP


def _join_sideways(parent: Box, child: Box) -> None:
    level = child.y + CARD_HEIGHT / 2
    if child is parent.children[0]:
        start = f"M{parent.x + parent.width} {level}"
    else:
        start = f"M{parent.x + _GAP} {parent.y + CARD_HEIGHT}V{level - _BEND}q0 {_BEND} {_BEND} {_BEND}"
    child.path = f"{start}H{child.x}"
    child.branch_centre = child.x - _STUB - child.branch_width / 2, level

"""A drawing as SVG. It has no script, style sheet or link, so it can stand in any page."""

from math import ceil
from xml.etree.ElementTree import Element, SubElement, tostring

from id3host.pictures import layout
from id3host.pictures.cards import Drawing
from id3host.pictures.colours import FAINT_INK, INK, LINE, colour, tint
from id3host.pictures.layout import CARD_HEIGHT, LINE_HEIGHT, SMALL_SIZE, TITLE_SIZE, Box
from id3host.pictures.lettering import FONT, shorten, width

_MARGIN = 16
_LEGEND_LINE = 22
_NARROWEST_LEGEND = 480
_BAR_INSET = 8


class Picture:
    """A legend and, under it, each tree."""

    def __init__(self, drawing: Drawing) -> None:
        self.drawing = drawing
        self.root = Element("svg", xmlns="http://www.w3.org/2000/svg")
        _add(self.root, "title", f"A decision tree for {drawing.label_name}")
        _add(self.root, "rect", width="100%", height="100%", fill="white")
        self.page = _add(self.root, "g", font_family=FONT, font_size=SMALL_SIZE, fill=INK)
        forest = layout.arrange(drawing.trees)
        self._right = max(
            max(box.x + box.width, box.branch_centre[0] + box.branch_width / 2)
            for boxes in forest
            for box in boxes
        )
        self._top: float = _MARGIN
        self._legend()
        for position, boxes in enumerate(forest):
            self._caption(drawing.heading(position))
            self._tree(boxes)
        self.width, self.height = ceil(self._right) + 2 * _MARGIN, ceil(self._top)
        self.root.attrib.update(
            width=str(self.width), height=str(self.height), viewBox=f"0 0 {self.width} {self.height}"
        )

    def svg(self) -> str:
        return tostring(self.root, encoding="unicode") + "\n"

    def _legend(self) -> None:
        room = min(max(self._right, _NARROWEST_LEGEND), layout.SCREEN_WIDTH)
        name = shorten(self.drawing.label_name)
        legend = _add(self.page, "g", class_="legend")
        _add(legend, "text", name, x=_MARGIN, y=self._top + 11, font_weight="bold")
        x = 1.06 * width(name, SMALL_SIZE) + 12
        for index, label in enumerate(self.drawing.labels):
            label = shorten(label)
            needed = 17 + width(label, SMALL_SIZE)
            if x + needed > room:
                self._right = max(self._right, x)
                x, self._top = 0, self._top + _LEGEND_LINE
            _add(
                legend, "rect", x=_MARGIN + x, y=self._top + 1, width=12, height=12, rx=3, fill=colour(index)
            )
            _add(legend, "text", label, x=_MARGIN + x + 17, y=self._top + 11)
            x += needed + 10
        self._right = max(self._right, x)
        self._top += _LEGEND_LINE + 6
        self._caption(self.drawing.note)

    def _caption(self, text: str) -> None:
        if text:
            _add(self.page, "text", text, class_="caption", x=_MARGIN, y=self._top + 11, fill=FAINT_INK)
            self._right = max(self._right, width(text, SMALL_SIZE))
            self._top += _LEGEND_LINE

    def _tree(self, boxes: list[Box]) -> None:
        tree = _add(self.page, "g", transform=f"translate({_MARGIN} {self._top})", text_anchor="middle")
        lines = _add(tree, "g", fill="none", stroke=LINE, stroke_width=1.5)
        parents = {child: box.card.index for box in boxes for child in box.children}
        for box in boxes:
            if box.path:
                _add(lines, "path", class_="line", data_node=box.card.index, d=box.path)
                _branch(tree, box)
            self._card(tree, box, parents.get(box, -1))
        self._top += max(box.y for box in boxes) + CARD_HEIGHT + _MARGIN

    def _card(self, tree: Element, box: Box, parent: int) -> None:
        card, label = box.card, box.card.label_index
        place = f"translate({box.x:.1f} {box.y})"
        group = _add(tree, "g", class_="node", transform=place, data_node=card.index, data_parent=parent)
        tooltip = (f"[{card.index}] {card.title}", card.detail, ", ".join(self.drawing.class_counts(card)))
        _add(group, "title", "\n".join(filter(None, tooltip)))
        frame = _add(group, "rect", width=box.width, height=CARD_HEIGHT, rx=7, fill="white", stroke=LINE)
        if label is not None:
            frame.attrib.update(stroke=colour(label), fill="white" if card.empty else tint(label))
        if card.folded or card.empty:
            frame.set("stroke-dasharray", "4 3")
        baseline = 18 if card.detail or card.counts else 29
        _add(group, "text", box.title, x=box.width / 2, y=baseline, font_size=TITLE_SIZE, font_weight="bold")

        x = (box.width - box.counts_width) / 2
        for index, count, room in box.counts:
            _add(group, "circle", cx=x + 4, cy=28.5, r=4, fill=colour(index))
            _add(group, "text", count, x=x + layout.DOT_ROOM, y=33, fill=FAINT_INK, text_anchor="start")
            x += room + layout.COUNT_GAP
        if not box.counts:
            _add(group, "text", card.detail, x=box.width / 2, y=33, fill=FAINT_INK)

        x = _BAR_INSET
        for index, _, share in card.counts:
            length = share * (box.width - 2 * _BAR_INSET)
            _add(group, "rect", x=x, y=38, width=length, height=5, fill=colour(index))
            x += length


def _branch(tree: Element, box: Box) -> None:
    x, y = box.branch_centre
    left, top = x - box.branch_width / 2, y - box.branch_height / 2
    group = _add(tree, "g", class_="branch", data_node=box.card.index)
    _add(group, "title", box.card.branch)
    _add(group, "rect", x=left, y=top, width=box.branch_width, height=box.branch_height, fill="white")
    for number, line in enumerate(box.branch):
        _add(group, "text", line, x=x, y=top + 12 + number * LINE_HEIGHT)


def _add(parent: Element, tag: str, text: str | None = None, **attributes: str | float) -> Element:
    element = SubElement(parent, tag)
    element.text = text
    for name, value in attributes.items():
        written = str(round(value, 1) if isinstance(value, float) else value)
        element.set(name.rstrip("_").replace("_", "-"), written)
    return element

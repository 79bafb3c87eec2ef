"""A drawing as Graphviz source."""

from id3host.pictures.cards import Card, Drawing
from id3host.pictures.colours import LINE, colour, tint
from id3host.pictures.lettering import wrap


def to_dot(drawing: Drawing) -> str:
    title = _label(drawing.label_name, drawing.note)
    lines = [
        "digraph model {",
        f"graph [fontname=Helvetica, labelloc=t, ordering=out, label={title}];",
        f'node [fontname=Helvetica, shape=box, style="rounded,filled", fillcolor=white, color="{LINE}"];',
        f'edge [fontname=Helvetica, fontsize=12, color="{LINE}"];',
    ]
    for position, cards in enumerate(drawing.trees):
        body = [_node(drawing, card) for card in cards]
        for card in cards:
            body += [f"{card.index} -> {to.index} [label={_label(to.branch)}];" for to in card.children]
        if heading := drawing.heading(position):
            body = [f"subgraph cluster_{position} {{", f"label={_label(heading)};", *body, "}"]
        lines += body
    return "\n  ".join(lines) + "\n}\n"


def _node(drawing: Drawing, card: Card) -> str:
    counts = drawing.class_counts(card) if len(card.counts) > 1 else []
    label = _label(card.number + card.title, card.detail, *counts)
    look = ""
    if card.label_index is not None:
        look = f', color="{colour(card.label_index)}", fillcolor="{tint(card.label_index)}"'
    if card.folded or card.empty:
        look += ', style="rounded,dashed"'
    return f"{card.index} [label={label}{look}];"


def _label(*paragraphs: str) -> str:
    # Graphviz reads both backslash escapes and HTML entities in a quoted label.
    escapes = str.maketrans({"\\": r"\\", '"': r"\"", "&": "&amp;"})
    lines = [line.translate(escapes) for paragraph in paragraphs if paragraph for line in wrap(paragraph)]
    return '"' + r"\n".join(lines) + '"'

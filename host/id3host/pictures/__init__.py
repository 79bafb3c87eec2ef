"""Draws a model as Graphviz source, SVG or PNG."""

from id3.tree import Tree
from id3host.pictures.cards import Drawing
from id3host.pictures.dot import to_dot
from id3host.pictures.png import to_png
from id3host.pictures.svg import Picture

FORMATS = ("dot", "svg", "png")


def render(tree: Tree, format: str, numbered: bool = False, most_nodes: int | None = None) -> bytes:
    """Return the bytes of a picture file.

    `numbered` adds node numbers. Past `most_nodes`, the branches with the fewest rows are folded away.
    """
    if format not in FORMATS:
        raise ValueError(f"format must be dot, svg or png, not {format!r}")
    if most_nodes is not None and most_nodes < 1:
        raise ValueError(f"most_nodes must be 1 or more, not {most_nodes}")
    if format == "png":
        return to_png(tree, numbered, most_nodes)
    drawing = Drawing(tree, numbered, most_nodes)
    return (to_dot(drawing) if format == "dot" else Picture(drawing).svg()).encode()

"""A drawing as PNG."""

from importlib.resources import files

from resvg_py import svg_to_bytes

from id3.tree import Tree
from id3host.pictures.cards import Drawing
from id3host.pictures.svg import Picture

MOST_NODES = 1000
MOST_PIXELS = 40_000_000
LONGEST_SIDE = 32_000  # many viewers stop at 32,767


def to_png(tree: Tree, numbered: bool, most_nodes: int | None) -> bytes:
    """Draw small pictures at twice the size. Fold branches rather than shrink the text."""
    most_nodes = min(most_nodes or MOST_NODES, MOST_NODES)
    while not _fits(picture := Picture(Drawing(tree, numbered, most_nodes)), 1):
        most_nodes = picture.drawing.node_count * 3 // 4
    # A server may have no fonts at all. The system's supply the scripts that Roboto lacks.
    fonts = [str(files("font_roboto") / "files" / f"Roboto-{weight}.ttf") for weight in ("Regular", "Bold")]
    return svg_to_bytes(picture.svg(), zoom=2 if _fits(picture, 4) else 1, font_files=fonts)


def _fits(picture: Picture, zoom: int) -> bool:
    width, height = zoom * picture.width, zoom * picture.height
    return width * height <= MOST_PIXELS and max(width, height) <= LONGEST_SIDE

"""Fills the macros of views.html. Everything is escaped, so that users' text stays text."""

from base64 import b64encode
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

import id3
from id3.base.keys import text_of
from id3.columns import NUMBER, UNUSED
from id3host import pictures

_MOST_NODES = 63


def _picture(tree: id3.Tree) -> str:
    """As an image, whose styles and ids cannot meet those of the page."""
    svg = pictures.render(tree, "svg", most_nodes=_MOST_NODES)
    return "data:image/svg+xml;base64," + b64encode(svg).decode()


_environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
_environment.globals.update(picture=_picture, text_of=text_of, zip=zip, NUMBER=NUMBER, UNUSED=UNUSED)


def render(view: str, value: Any) -> str:
    html = str(getattr(_environment.get_template("views.html").module, view)(value))
    # Jupyter typesets what lies between two dollar signs, except inside these classes.
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'

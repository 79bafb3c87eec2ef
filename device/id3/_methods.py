"""The other methods of `Tree`: functions in modules of their own, each loaded when first asked for."""

from ._viper import const
from .tree import Tree, _part

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

_METHODS = """
_rows tidy
_votes decide predict_untidy
_save save to_bytes
_explain predict_proba explain
_text text lines rules
_prune prune
_predictor predictor
_routes code
"""


def attach(tree: Tree, name: str) -> "Any":
    for line in _METHODS.split("\n"):
        names = line.split()
        if name in names[1:]:
            setattr(Tree, name, getattr(_part(names[0]), name))
            return getattr(tree, name)
    raise AttributeError("'Tree' object has no attribute '" + name + "'")

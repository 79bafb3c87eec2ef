"""The heap that a model takes on a 32-bit board, once loaded and asked about a row."""

from id3.tree import Tree

# Measured on an emulated Pico: bench/ has the script.
_ONE_TREE_CODE = 6000
_OTHER_CODE = 4000
_FORMAT_2_CODE = 12000
_BLOCK = 16


def footprint(tree: Tree, content: bytes) -> int:
    code = _ONE_TREE_CODE
    code += _OTHER_CODE * bool(len(tree.roots) > 1 or tree.answer)
    code += _FORMAT_2_CODE * (content[4] > 1)
    words = len(tree.nodes) + len(tree.counts) + len(tree.extras) + len(tree.roots)
    return code + 4 * words

"""The heap that a model keeps on a 32-bit board, once it is loaded and has answered a row."""

from id3.tree import Tree

# Bytes, fitted to eleven models on an emulated Pico.
_CORE = 6250
_FORMAT_2_READER = 5500
_VALUED_LEAVES = 18_000  # the code that adds them up
_COLUMN = 168
_CATEGORY = 24


def footprint(tree: Tree, content: bytes) -> int:
    """`content` is the model's file, whose fifth byte is its format."""
    code = _CORE + _FORMAT_2_READER * (content[4] > 1) + _VALUED_LEAVES * bool(tree.answer)
    names = [*map(str, tree.labels), *(name for column in tree.columns for name in column.categories)]
    words = len(tree.nodes) + len(tree.counts) + len(tree.extras) + len(tree.roots)
    words += len(tree.answer.numbers) // 2 if tree.answer else 0
    return code + 4 * words + _COLUMN * len(tree.columns) + sum(_CATEGORY + len(name) for name in names)

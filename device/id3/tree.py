"""A trained model, and the walk that answers a row. docs/format.md describes the arrays.

With `columns` and `loading` this must fit 8 KB of a board's heap, so all else is imported when called for.
"""

import sys
from array import array

if sys.implementation.name != "micropython":  # a board's compiler needs no stand-ins, which take heap
    from .model.methods import Methods
    from .viper import const, micropython
else:
    Methods = object  # type: ignore

try:
    from _thread import get_ident
except ImportError:
    get_ident = int

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from .columns import Column

_THRESHOLD = const(1)
_RANGES = const(2)
_SUBSET = const(4)
_MULTIWAY = const(5)
_MANY_BRANCHES = const(1 << _RANGES | 1 << _MULTIWAY)
_SAW_MISSING = const(8)

# What the walk needs as objects, which viper's literals are not. The array turns a number into float32 bits;
# only the thread that made it uses it.
_OBJECTS: "Any" = None, 0, (list, tuple, array), array("f", (0,)), get_ident()
# A board finds a built-in only after searching all of a module's globals, which takes longer than the call.
isinstance, len = isinstance, len  # type: ignore[has-type]


def load(path: "Any") -> "Tree":
    """Return the model saved at `path`."""
    try:
        with open(str(path), "rb") as file:
            return _read(file, path)
    except OSError as error:
        from .model.save import rescue

        return rescue(str(path), error, _read)


def from_bytes(data: bytes) -> "Tree":
    """Return the model that `Tree.to_bytes` gave."""
    from io import BytesIO

    return _read(BytesIO(data), "the model")


def _read(file: "Any", name: "Any") -> "Tree":
    from .loading import read, version

    format = version(file)
    if format == 2:
        from .model.unpacking import read
    try:
        if 0 < format < 3:
            return read(file, Tree)
    except (ValueError, IndexError, OverflowError):
        pass
    from .model.save import refusal

    raise refusal(file, name)


class Tree(Methods):
    """A decision tree, or several if it has more `roots` than one.

    Trees vote: each for its leaf's label or, if `soft`, with its leaf's counts. With an `answer` (see
    `model.values`) their leaves hold numbers instead, and it says what they mean.
    """

    notes: "Any" = ()  # what training did that the user should know of; not saved
    recipe = b""  # how a window of readings becomes a row
    lean = False  # has what does not change a prediction been left out?
    worded: "Any" = None  # the indexes of the columns of categories, once `model.rows` has needed them

    def __init__(
        self,
        columns: "list[Column]",
        label_name: str,
        labels: "list[Any]",
        algorithm: str,
        nodes: array,
        counts: array,
        extras: array,
        roots: "Any" = (0,),
        soft: bool = False,
        answer: "Any" = None,
    ) -> None:
        self.columns = columns
        self.label_name = label_name
        self.labels = labels
        self.algorithm = algorithm
        self.nodes = nodes
        self.counts = counts
        self.extras = extras
        self.roots = roots
        self.soft = soft
        self.answer = answer

    @property
    def node_count(self) -> int:
        return len(self.nodes) >> 2

    def predict(self, row: "Any") -> "Any":
        """Return the label or number for raw values in column order, or for a dict of them by name."""
        try:
            return _walk(self, row)
        except Exception:  # a number came as text, say: the long way takes it, or names the fault
            pass
        return _long_way(self, row)

    def __str__(self) -> str:
        return self.text()

    if Methods is object:

        def __getattr__(self, name: str) -> "Any":
            """Inherit late: a board that only predicts has no heap to spare for the other methods."""
            from .model.methods import Methods

            setattr(Tree, name, getattr(Methods, name))
            return getattr(self, name)


def _long_way(tree: Tree, row: "Any") -> "Any":
    global _long_way  # an import takes a board longer than a prediction, so do it once
    from .model.rows import predict as _long_way

    return _long_way(tree, row)


@micropython.viper
def _walk(tree, row):  # type: ignore[no-untyped-def]
    """`predict`, which for trees that vote goes as `Node.step` does, reading only the values that it tests.

    Machine code is large: `if a - b` takes half the room of `if a != b`.
    """
    none, first, sequences, buffer, owner = _OBJECTS
    columns = tree.columns
    others = int(len(tree.roots)) - 1  # the trees still to ask, after this one
    if tree.answer or tree.soft or not isinstance(row, sequences) or int(len(row)) - int(len(columns)):
        return _long_way(tree, row)
    forest = others
    if forest:
        votes = [first] * len(tree.labels)
    if int(get_ident()) - int(owner):
        buffer = buffer + buffer
    nodes = ptr32(tree.nodes)
    extras = ptr32(tree.extras)
    bits = ptr32(ptr(buffer))
    held = bits[0]  # put back at the end, in case this call interrupted another
    sign = uint(1) << 31
    at = 0
    while True:
        while True:
            head = nodes[at]
            operand = nodes[at + 2]
            kind = head & 7
            if not kind:
                break
            raw = row[head >> 16]
            if kind - 1 >> 1:  # a test of categories
                value = int(columns[head >> 16].code(raw))
            else:
                value = 0
                if raw is not none:
                    buffer[first] = raw
                    size = bits[0] & int(sign - 1)
                    if size <= int(uint(255) << 23):  # not NaN
                        value = int(sign - size if bits[0] - size else sign + size)
            branch = head >> 4 & 1  # where a missing value goes, of two branches
            if 1 << kind & _MANY_BRANCHES:
                branch = operand if kind - _RANGES else extras[operand]
                if not value:
                    if not head & _SAW_MISSING:
                        break
                elif kind - _RANGES:
                    if value > operand:
                        break
                    branch = value - 1
                else:
                    branch -= 1
                    while branch and uint(value) <= uint(extras[operand + branch]):
                        branch -= 1
            elif value:
                if not kind - _THRESHOLD:
                    branch = int(uint(value) > uint(operand))
                elif kind - _SUBSET:
                    branch = int(value != operand)
                else:
                    branch = extras[(value >> 5) + operand] >> (value & 31) & 1 ^ 1
            at = nodes[at + 1] + branch << 2
        label = head >> 8 & 255
        if not forest:
            break
        votes[label] = int(votes[label]) + 1
        if not others:
            label = int(votes.index(max(votes)))
            break
        at = int(tree.roots[others]) << 2
        others -= 1
    bits[0] = held
    return tree.labels[label]


if type(_walk) is type(load):  # not compiled as viper
    from .views import unsigned as ptr
    from .viper import ptr32, uint

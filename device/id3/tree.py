"""A trained model, and the walk that answers a row with one tree. docs/format.md describes the arrays.

With `columns` and `loading` this must fit 8 KB of a board's heap, so all else is imported when called for.
"""

import sys
from array import array

if sys.implementation.name != "micropython":  # a board's compiler needs no stand-ins, which take heap
    from .viper import const, micropython

try:
    from _thread import get_ident
except ImportError:
    get_ident = int

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator

    from .columns import Column

_THRESHOLD = const(1)
_RANGES = const(2)
_EQUALS = const(3)
_SUBSET = const(4)
_SAW_MISSING = const(8)

# Where the walk turns a number into float32 bits. Only the thread that made it uses it.
_FLOAT = array("f", (0,))
_OWNER = get_ident()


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
        from .model.compact import read
    try:
        if 0 < format < 3:
            return read(file, Tree)
    except (ValueError, IndexError, OverflowError):
        pass
    from .model.save import refusal

    raise refusal(file, name)


class Tree:
    """A decision tree, or several if it has more `roots` than one.

    Trees vote: each for its leaf's label or, if `soft`, with its leaf's counts. With an `answer` (see
    `model.values`) their leaves hold numbers instead, and it says what they mean.
    """

    notes: "Any" = ()  # what training did that the user should know of; not saved
    recipe = b""  # how a window of readings becomes a row
    lean = False  # has what does not change a prediction been left out?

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
        if (
            not (self.roots[-1] or self.answer)
            and isinstance(row, _SEQUENCES)
            and len(row) == len(self.columns)
        ):
            try:
                return self.labels[_walk(0, 0, self, row)]
            except (TypeError, OverflowError):  # a number came as text, or is too large
                pass
        from .model.rows import predict

        return predict(self, row)

    def step(self, node: int, value: int) -> int:
        """Return the child that a key or a code goes to from a test, or `node` itself if it stops there."""
        head, child, operand, _ = self.nodes[4 * node : 4 * node + 4]
        kind, extras = head & 7, self.extras
        if kind == _THRESHOLD:
            return child + (value > operand if value else head >> 4 & 1)
        if kind == _EQUALS:
            return child + (value != operand if value else head >> 4 & 1)
        if kind == _SUBSET:
            return child + ((~extras[operand + (value >> 5)] >> (value & 31) if value else head >> 4) & 1)
        branch = extras[operand] if kind == _RANGES else operand
        if not value:
            return child + branch if head & _SAW_MISSING else node
        if kind != _RANGES:
            return child + value - 1 if value <= operand else node
        while branch > 1 and value <= extras[operand + branch - 1]:
            branch -= 1
        return child + branch - 1

    def predict_proba(self, row: "Any") -> "dict[Any, float]":
        """Return each label's probability: its share of the leaf's rows, of the votes, or of the scores."""
        from .model.rows import predict_proba

        return predict_proba(self, row)

    def predictor(
        self, typecode: str = "f", missing: "int | None" = None, scaled: bool = False
    ) -> "tuple[array, Callable[[], Any]]":
        """Return an array to fill with a row, and a function that answers it without allocating."""
        from .model.predictor import predictor

        return predictor(self, typecode, missing, scaled)

    def stream(self, typecode: str = "f", smooth: int = 1) -> "tuple[array, Callable[[], Any]]":
        """Return an array to fill with a raw reading, and a function that gives a label at each hop."""
        from .model.stream import stream

        return stream(self, typecode, smooth)

    def code(self, column: "str | int", category: "Any") -> int:
        """Return the number that stands for a category in a predictor's inputs."""
        from .model.routes import code

        return code(self, column, category)

    def explain(self, row: "Any") -> str:
        """Return the tests that `row` meets and what they lead to, a line for each tree."""
        from .model.text import explain

        return explain(self, row)

    def lines(self, format: str = "text", numbered: bool = False) -> "Iterator[str]":
        """Yield the lines of `text`, so that a board can print a tree too large to hold as a string."""
        from .model.text import lines

        return lines(self, format, numbered)

    def text(self, format: str = "text", numbered: bool = False) -> str:
        """Return the model as "text", "indented", "questions" or "rules"; `numbered` adds node numbers."""
        return "\n".join(self.lines(format, numbered))

    __str__ = text

    def rules(self) -> "list[str]":
        """Return an IF ... THEN rule for each leaf, with its training counts."""
        return list(self.lines("rules"))

    def prune(
        self,
        count: "int | None" = None,
        validation: "Any" = None,
        tries: int = 1,
        seed: int = 0,
        nodes: "Any" = None,
    ) -> "Tree":
        """Return a copy in which some inner nodes are leaves; its `pruned` lists their numbers in this tree.

        `nodes` names them. `count` draws that many at random, `tries` times, and keeps the draw that is best
        on `validation` (a CSV path or rows). `validation` alone gives reduced-error pruning.
        """
        from .model.prune import prune

        if validation is not None:
            from .score.evaluation import stops

            validation = stops(self, validation)
        return prune(self, count, validation, tries, seed, nodes)

    def save(self, path: "Any") -> None:
        """Write the model to `path`. A power cut at any moment leaves the old model or the new one."""
        from .model.save import save

        save(self, str(path))

    def to_bytes(self) -> bytes:
        """Return the model as `save` would write it."""
        from .model.save import to_bytes

        return to_bytes(self)

    # Until their last callers have moved to model.rows.
    def decide(self, row: "Any", cells: "Any", first: int) -> int:
        from .model.rows import decide_rows, encode

        width = len(self.columns)
        return decide_rows(self, encode(self, row) if first < 0 else cells[first : first + width], width, 1)[
            0
        ]

    def walk(self, node: int, steps: int, row: "Any", cells: "Any", first: int) -> int:
        from .model.rows import encode

        if first < 0:
            cells, first = encode(self, row), 0
        while steps and self.nodes[4 * node] & 7:
            node, last = self.step(node, cells[first + (self.nodes[4 * node] >> 16)]), node
            steps = node != last and steps - 1
        return node


@micropython.viper
def _walk(at: int, head: int, tree, row) -> int:  # type: ignore[no-untyped-def]
    """Return the index of a single tree's label. The first two are variables: only they get registers."""
    nodes = ptr32(tree.nodes)
    none = _NONE
    zero = _ZERO
    buffer = _FLOAT
    if int(get_ident()) != int(_OWNER):
        buffer = buffer + buffer
    bits = ptr32(ptr(buffer))
    held = bits[0]  # put back at the end, in case this call interrupted another
    sign = uint(1) << 31
    while True:
        head = nodes[at]
        if not head & 7:
            break
        raw = row[head >> 16]
        value = uint(0)
        if head & 7 > _RANGES:
            value = uint(tree.columns[head >> 16].code(raw))
        elif raw is not none:
            buffer[zero] = raw
            size = uint(bits[0]) & (sign - 1)
            if size <= uint(255) << 23:  # above is NaN
                value = sign + size if size == uint(bits[0]) else sign - size
                if head & 7 == _THRESHOLD:  # the commonest case, without a call
                    at = int(value > uint(nodes[at + 2])) + nodes[at + 1] << 2
                    continue
        child = int(tree.step(at >> 2, value)) << 2
        if child == at:
            break
        at = child
    bits[0] = held
    return head >> 8 & 255


_NONE, _ZERO = None, 0  # as objects, which viper's literals are not
_SEQUENCES = (list, tuple, array)
if type(_walk) is type(load):  # not compiled as viper
    from .views import unsigned as ptr
    from .viper import ptr32, uint

from .columns import CATEGORY, CODED, NUMBER, UNUSED, Column  # noqa  (until no import of these is left)
from .untidy import fold  # noqa

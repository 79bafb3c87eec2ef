"""A trained model and the walk that answers a row. docs/format.md describes the arrays."""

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
    from typing import Any

# Kinds of column.
NUMBER = const(0)
CATEGORY = const(1)
CODED = const(2)  # categories that may also be given by their position, from 0
UNUSED = const(3)

_THRESHOLD = const(1)
_RANGES = const(2)
_EQUALS = const(3)
_MULTIWAY = const(5)
_MISSING_SEEN = const(8)
_UNSEEN = const(255)

_NOT_A_FLOAT = (TypeError, OverflowError)  # a number came as text, or is too large
_NONE, _ZERO = None, 0  # as objects, which viper's literals are not
# A board finds a built-in only after searching all of a module's globals, which takes longer than the call.
isinstance, len = isinstance, len  # type: ignore[has-type]
_SEQUENCES = (list, tuple, array)
# Where the walk turns a number into float32 bits. Only the thread that made it uses it.
_FLOAT = array("f", (0,))
_OWNER = get_ident()


def load(path: "Any") -> "Tree":
    """Return the model saved at `path`."""
    from .loading import load

    return load(path)


def from_bytes(data: bytes) -> "Tree":
    """Return the model that `Tree.to_bytes` gave."""
    from .loading import from_bytes

    return from_bytes(data)


def fold(text: str) -> str:
    """Return the form in which words are compared: trimmed, and lower-case unless one letter long."""
    data = text.encode().strip()  # bytes, so that CPython too folds ASCII alone
    return (data.lower() if len(data) > 1 else data).decode()


class Column:
    """One input of a model.

    A NUMBER has `levels` bins and ranges from the key `low` to the key `high`. Any other kind has
    `categories`, whose codes start at 1; code 0 is a missing value.
    """

    levels = low = high = 0
    categories: "Any" = ()
    _folded: "Any" = None  # the codes by `fold`, made only if another spelling ever comes

    def __init__(self, name: str, kind: int, categories: "Any" = ()) -> None:
        self.name = name
        self.kind = kind
        if kind:
            self.categories = []
            self._codes: dict[str, int] = {}
            for category in categories:
                self.add(category)

    def add(self, category: str) -> int:
        self.categories.append(category)
        code = self._codes[category] = len(self.categories)
        if self._folded:
            self._folded[fold(category)] = code
        return code

    def code(self, value: "Any") -> int:
        """Return the code of a raw value: 0 if it is missing, 255 if it was never seen."""
        if not isinstance(value, str):
            known = isinstance(value, int) and self._codes.get(str(value))
            if known:
                return known
            from .untidy import code_of_other

            return code_of_other(self, value)
        code = self._codes.get(value)
        if code:
            return code
        if not self._folded:
            self._folded = dict(zip(map(fold, self.categories), range(1, len(self.categories) + 1)))
        value = fold(value)
        return 0 if value in "?" else self._folded.get(value, _UNSEEN)


class Tree:
    """A decision tree, or a forest of them if it has several `roots`."""

    notes: "Any" = ()  # what training did that the user should know of; not saved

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

    @property
    def node_count(self) -> int:
        return len(self.nodes) >> 2

    @micropython.viper
    def predict(self, row):  # type: ignore[no-untyped-def]
        """Return the label for raw values in column order, or for a dict of them by name."""
        if isinstance(row, _SEQUENCES) and int(len(row)) == int(len(self.columns)):
            try:
                if self.roots[-1]:  # a forest, since a first root is 0
                    return self.labels[self.decide(row, None, -1)]
                node = int(walk(self, 0, -1, row, None, -1))
                return self.labels[ptr32(self.nodes)[node << 2] >> 8 & 255]
            except _NOT_A_FLOAT:
                pass
        return self.predict_untidy(row)

    @micropython.viper
    def walk(self, node: int, steps: int, row, buffer, first: int) -> int:  # type: ignore[no-untyped-def]
        """Go down at most `steps` levels from `node`, or all if that is -1, and return the node reached.

        With `first` negative, `row` holds raw values. Otherwise its keys and codes start at `buffer[first]`.
        """
        nodes = ptr32(self.nodes)
        sign = uint(1) << 31
        coded = first >= 0
        if coded:
            cells = ptr32(buffer)
        else:
            none = _NONE
            zero = _ZERO
            buffer = _FLOAT
            if int(get_ident()) != int(_OWNER):
                buffer = buffer + buffer
            cells = ptr32(ptr(buffer))
            held = cells[0]  # put back at the end, in case this call interrupted another
        node <<= 2  # from here on, where its four words start
        while steps:
            head = nodes[node]
            kind = head & 7
            if not kind:
                break
            steps -= 1
            if coded:
                value = uint(cells[(head >> 16) + first])
            elif kind > _RANGES:
                value = uint(self.columns[head >> 16].code(row[head >> 16]))
            else:
                raw = row[head >> 16]
                value = uint(0)
                if raw is not none:
                    buffer[zero] = raw
                    bits = uint(cells[0])
                    if bits >> 31:
                        if bits <= uint(511) << 23:  # above is NaN
                            value = sign - (bits ^ sign)
                    elif bits <= uint(255) << 23:
                        value = sign | bits
            operand = uint(nodes[node + 2])
            if value and kind == _THRESHOLD:
                node = int(value > operand) + nodes[node + 1] << 2
                continue
            branch = head >> 4 & 1  # where a missing value goes
            if kind == _EQUALS:
                if value:
                    branch = int(value != operand)
            else:
                extras = ptr32(self.extras)
                at = int(operand)
                if kind == _MULTIWAY or kind == _RANGES:  # noqa: SIM109  (a tuple is an object)
                    branch = at if kind == _MULTIWAY else extras[at]
                    if not value:
                        if not head & _MISSING_SEEN:
                            break
                    elif kind == _RANGES:
                        while branch > 1 and value <= uint(extras[at + branch - 1]):
                            branch -= 1
                        branch -= 1
                    elif value > operand:
                        break
                    else:
                        branch = int(value) - 1
                elif value:
                    branch = 1 - (extras[at + (int(value) >> 5)] >> (int(value) & 31) & 1)
            node = nodes[node + 1] + branch << 2
        if not coded:
            cells[0] = held
        return node >> 2

    def tidy(self, row: "Any") -> "Any":
        from .untidy import tidy

        return tidy(self, row)

    def decide(self, row: "Any", cells: "Any", first: int) -> "Any":
        from .votes import decide

        return decide(self, row, cells, first)

    def predict_untidy(self, row: "Any") -> "Any":
        from .votes import predict_untidy

        return predict_untidy(self, row)

    def save(self, path: "Any") -> "Any":
        from .model.save import save

        return save(self, path)

    def to_bytes(self) -> "Any":
        from .model.save import to_bytes

        return to_bytes(self)

    def predict_proba(self, row: "Any") -> "Any":
        from .model.explain import predict_proba

        return predict_proba(self, row)

    def explain(self, row: "Any") -> "Any":
        from .model.explain import explain

        return explain(self, row)

    def text(self, *values: "Any", **options: "Any") -> "Any":
        from .model.text import text

        return text(self, *values, **options)

    def lines(self, *values: "Any", **options: "Any") -> "Any":
        from .model.text import lines

        return lines(self, *values, **options)

    def rules(self, *values: "Any", **options: "Any") -> "Any":
        from .model.text import rules

        return rules(self, *values, **options)

    def prune(self, *values: "Any", **options: "Any") -> "Any":
        from .model.prune import prune

        return prune(self, *values, **options)

    def predictor(self, *values: "Any", **options: "Any") -> "Any":
        from .model.predictor import predictor

        return predictor(self, *values, **options)

    def code(self, *values: "Any", **options: "Any") -> "Any":
        from .model.routes import code

        return code(self, *values, **options)

    def __str__(self) -> str:
        return self.text()


walk = Tree.walk  # found sooner here than as a method
if type(walk) is type(fold):  # not compiled as viper
    from .views import unsigned as ptr
    from .viper import ptr32, uint

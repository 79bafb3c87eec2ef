"""A model as a module of straight-line viper."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from id3.model.nodes import Node
from id3.model.routes import INFINITY, LIMITS, ZERO, check, numbers_of
from id3.model.values import NO_TOTAL
from id3.tree import Tree
from id3host.board.build import Target, build
from id3host.export.answers import answer_of
from id3host.export.outline import INDENT, Branch, Writer, addition

ARCHITECTURES = (
    "armv6m",
    "armv7m",
    "armv7em",
    "armv7emsp",
    "armv7emdp",
    "xtensawin",
    "rv32imc",
    "x86",
    "x64",
)

_LARGEST_LITERAL = (1 << 30) - 1  # a larger one is an object on a 32-bit board
_MOST_LOCALS = 100  # totals are quickest in local variables, but ARM code reaches only about 250
# Heap beyond the file's own size, as measured on a Pico: the module, and each string with its table entries.
_MODULE_BYTES = 300
_STRING_BYTES = 24


@dataclass(frozen=True)
class Module:
    content: bytes
    ram: int
    """About how many bytes importing it takes on a 32-bit board."""


def to_mpy(tree: Tree, architecture: str, typecode: str = "f", missing: int | None = None) -> Module:
    """Compile a module whose `inputs` and `predict` are those of `tree.predictor(typecode, missing)`."""
    if architecture not in ARCHITECTURES:
        raise ValueError(f"the architecture must be one of {', '.join(ARCHITECTURES)}, not {architecture!r}")
    check(tree, typecode, missing)
    writer = _Viper(tree, typecode, missing)
    with TemporaryDirectory() as folder:
        source = Path(folder, "model.py")
        source.write_text("\n".join(writer.module()) + "\n", encoding="utf-8")
        _, content = build(source, Target(architecture))
    strings = sum(isinstance(label, str) for label in tree.labels)
    strings += sum(len(c.categories) + 2 for c in tree.columns if c.categories)
    arrays = writer.bits // 8 * len(tree.columns)
    return Module(content, len(content) + arrays + _MODULE_BYTES + _STRING_BYTES * strings)


class _Viper(Writer):
    """Tests an input's raw bits, which viper reads as an unsigned number whatever they stand for."""

    def __init__(self, tree: Tree, typecode: str, missing: int | None) -> None:
        super().__init__(tree)
        self.typecode, self.missing = typecode, missing
        self.bits = 16 if typecode in "hH" else 32
        self._answer = answer_of(tree)
        self._starts = [] if self._answer.direct else self._answer.starts()
        self._in_array = len(self._starts) > _MOST_LOCALS
        form = "totals[{}]" if self._in_array else "total_{}"
        self._totals = [form.format(at) for at in range(len(self._starts))]

    def module(self) -> list[str]:
        tree = self.tree
        codes = {
            c.name: dict(zip(c.categories, numbers_of(c), strict=True)) for c in tree.columns if c.categories
        }
        name, returns = self._answer.viper_function
        return [
            "from array import array",
            f"inputs = array({self.typecode!r}, bytes({self.bits // 8 * len(tree.columns)}))",
            f"codes = {codes!r}",
            "def bind(values, memory):",  # a closure's variable is quicker to reach than a global
            "    @micropython.viper",
            f"    def predict() -> {returns}:",
            *(2 * INDENT + line for line in self._function()),
            "    return predict",
            f"{name} = bind(inputs, bytearray({4 * len(self._starts) * self._in_array}))",
            "del bind",
            *self._answer.viper_rest(self.typecode, self.missing),
        ]

    def _function(self) -> list[str]:
        lines = [f"x = ptr{self.bits}(values)"]
        if self._in_array:
            lines.append("totals = ptr32(memory)")
        # Totals stay positive, as a 64-bit port reads a word of memory without its sign.
        lines += [f"{total} = {NO_TOTAL + n}" for total, n in zip(self._totals, self._starts, strict=True)]
        for root in self._answer.roots():
            lines += ["while True:", *self.statements(root, self._leaf)]
        return lines + self._answer.viper_result(self._totals, self.typecode, self.missing)

    def _leaf(self, node: Node) -> list[str]:
        if self._answer.direct:
            return [f"label = {node.label_index}", "break"]
        return [*(addition(self._totals[at], amount) for at, amount in self._answer.adds(node)), "break"]

    def test(self, branch: Branch) -> str | None:
        inside = _joined(self._bit_patterns(branch))
        if not inside:
            return None
        edges = [-1, *(edge for run in inside for edge in run), 1 << self.bits]
        outside = [(a + 1, b - 1) for a, b in zip(edges[::2], edges[1::2], strict=True) if b - a > 1]
        value = f"uint(x[{branch.node.column_index}])"
        if 0 < len(outside) < len(inside):
            return " and ".join(self._within(value, *run, wanted=False) for run in outside)
        return " or ".join(self._within(value, *run, wanted=True) for run in inside)

    def _bit_patterns(self, branch: Branch) -> list[tuple[int, int]]:
        runs = []
        zero, wrap = ZERO if self.typecode == "f" else 0, 1 << self.bits
        for low, high in branch.ranges(self.typecode, self.missing):
            low, high = low - zero, high - zero
            if high >= 0:
                runs.append((max(low, 0), high))
            if self.typecode == "f" and low <= 0:  # a sign bit and a magnitude, so there is also -0
                runs.append((ZERO + max(-high, 0), ZERO - low))
            elif low < 0:
                runs.append((wrap + low, wrap + min(high, -1)))
        if self.typecode == "f" and branch.takes(0):
            runs += [(INFINITY + 1, ZERO - 1), (LIMITS["f"][1] + 1, wrap - 1)]  # NaN, of either sign
        return runs

    def _within(self, value: str, low: int, high: int, wanted: bool) -> str:
        if low == high:
            return f"{value} {'==' if wanted else '!='} {_constant(low)}"
        if low and high == (1 << self.bits) - 1:
            return f"{value} {'>=' if wanted else '<'} {_constant(low)}"
        if low:  # what lies below wraps round to a very large number
            value += f" - {_constant(low)}"
        return f"{value} {'<=' if wanted else '>'} {_constant(high - low)}"


def _joined(runs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    joined: list[tuple[int, int]] = []
    for low, high in sorted(runs):
        if joined and joined[-1][1] + 1 == low:
            low = joined.pop()[0]
        joined.append((low, high))
    return joined


def _constant(number: int) -> str:
    if number <= _LARGEST_LITERAL:
        return f"uint({number})"
    return f"(uint({number >> 2}) << 2{f' | {number & 3}' * bool(number & 3)})"

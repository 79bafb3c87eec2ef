"""All that a `Tree` does besides `predict`. Each method imports its part of the library when it is called."""

from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from array import array
    from typing import Any, Callable, Iterator

    from ..tree import Tree


class Methods:
    """The base class of `Tree`."""

    def predict_proba(self: "Any", row: "Any") -> "dict[Any, float]":
        """Return each label's probability: its share of the leaf's rows, of the votes, or of the scores."""
        from .rows import predict_proba

        return predict_proba(self, row)

    def anomaly_score(self: "Any", row: "Any") -> float:
        """Return how strange a row is to an anomaly model: above 1, `predict` calls it an anomaly."""
        from .anomaly import anomaly_score

        return anomaly_score(self, row)

    def predictor(
        self: "Any", typecode: str = "f", missing: "int | None" = None, scaled: bool = False
    ) -> "tuple[array, Callable[[], Any]]":
        """Return an array to fill with a row, and a function that answers it without allocating.

        `typecode` is the array's: "h", "H", "i" or "f". A category goes in as `code` numbers it. A missing
        value goes in as NaN, or as the number that `missing` names. A float does take heap on a board:
        with `scaled`, a number comes as an integer instead, in units of 10 ** `answer.exponent`.
        """
        from .predictor import predictor

        return predictor(self, typecode, missing, scaled)

    def stream(self: "Any", typecode: str = "f", smooth: int = 1) -> "tuple[array, Callable[[], Any]]":
        """Return an array to fill with a raw reading, and a function that gives a label at each hop."""
        from .stream import stream

        return stream(self, typecode, smooth)

    def code(self: "Any", column: "str | int", category: "Any") -> int:
        """Return the number that stands for a category in a predictor's inputs."""
        from .routes import code

        return code(self, column, category)

    def explain(self: "Any", row: "Any") -> str:
        """Return the tests that `row` meets and what they lead to, a line for each tree."""
        from .text import explain

        return explain(self, row)

    def lines(self: "Any", format: str = "text", numbered: bool = False) -> "Iterator[str]":
        """Yield the lines of `text`, so that a board can print a tree too large to hold as a string."""
        from .text import lines

        return lines(self, format, numbered)

    def text(self: "Any", format: str = "text", numbered: bool = False) -> str:
        """Return the model as "text", "indented", "questions" or "rules"; `numbered` adds node numbers."""
        return "\n".join(self.lines(format, numbered))

    def rules(self: "Any") -> "list[str]":
        """Return an IF ... THEN rule for each leaf, with its training counts."""
        return list(self.lines("rules"))

    def prune(
        self: "Any",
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
        from .prune import prune

        if validation is not None:
            from ..score.evaluation import stops

            validation = stops(self, validation)
        return prune(self, count, validation, tries, seed, nodes)

    def save(self: "Any", path: "Any") -> None:
        """Write the model to `path`. A power cut at any moment leaves the old model or the new one."""
        from .save import save

        save(self, str(path))

    def to_bytes(self: "Any") -> bytes:
        """Return the model as `save` would write it."""
        from .save import to_bytes

        return to_bytes(self)

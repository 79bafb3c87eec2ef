"""`criterion="gain_ratio"`: information gain, discounted for how finely a test divides the rows."""

from ..base.random import Random
from ..viper import const
from .search import (
    BRANCHES,
    CHOICES,
    CLASSES,
    COST,
    DRAWN,
    END,
    FIRST_COUNT,
    KIND,
    LABEL,
    LEAST,
    MULTIWAY,
    SHIFT,
    START,
    THRESHOLD,
    WHOLE,
    Search,
    term,
)  # fmt: skip

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..base.steps import Steps


class RatioChooser:
    """C4.5's choice: of the tests whose gain is at least the average, the one that gains most a bit of split.

    That takes every column's gain first. The grower's own search is then shown the winner alone.
    """

    def __init__(self, grower: "Any", columns: "Any", shapes: bytearray) -> None:
        self.grower, self.columns = grower, list(columns)
        self.search = Search(grower.table, columns, shapes)
        self.random = Random(grower.options["seed"])
        if grower.class_weights:
            grower.class_weights.steer(self.search)

    def examine(self, node: int) -> "Steps":
        """Return whether any test gains something at the open node."""
        grower, search = self.grower, self.search
        table, work, opened = grower.table, search.work, grower.search.work
        counts = grower.counts[opened[FIRST_COUNT] : opened[FIRST_COUNT] + opened[CLASSES]]
        work[LEAST] = opened[LEAST]
        positions = list(range(len(self.columns)))
        if opened[DRAWN] < len(positions):
            self.random.shuffle(positions)
        tests: list[tuple[int, int, int]] = []  # gain, split information, position
        total = averaged = 0
        for tried, position in enumerate(positions):
            if tried >= opened[DRAWN] and tests:
                break
            search.only(position)
            yield from search.find(
                table.store, opened[START], opened[END], counts, len(counts), opened[LABEL]
            )
            if work[KIND]:
                whole = grower.class_weights.whole_cost(work) if grower.class_weights else work[WHOLE]
                gain = whole - work[COST] - self._charge()
                if gain > 0:
                    tests.append((gain, self._split_information(), position))
                # A column with a value for every third row gains much by chance, so it is not averaged.
                crowded = work[KIND] == MULTIWAY and 10 * work[BRANCHES] >= 3 * table.row_count
                if not crowded and (gain > 0 or work[KIND] != THRESHOLD):
                    total, averaged = total + gain, averaged + 1
        slack = ((opened[END] - opened[START]) << 16 - work[SHIFT]) // 1000  # a thousandth of a bit a row
        best = (0, 1, -1)
        for test in tests:
            if (
                (test[0] + slack) * averaged >= total
                and 10 * test[0] > slack
                and test[0] * best[1] > best[0] * test[1]
            ):
                best = test
        if best[0]:
            grower.search.only(best[2])
        return best[0] > 0

    def _charge(self) -> int:
        """Naming one of n thresholds takes log2(n) bits."""
        work = self.search.work
        cuts = work[CHOICES] - 1
        return term(work, cuts, work[SHIFT]) // cuts if work[KIND] == THRESHOLD else 0

    def _split_information(self) -> int:
        search, work = self.search, self.search.work
        sizes = [sum(search.tally(branch)) for branch in range(work[BRANCHES])]
        return term(work, sum(sizes), work[SHIFT]) - sum([term(work, size, work[SHIFT]) for size in sizes])

"""The answer of an anomaly model: how far a row is from the nearest of a few states that healthy rows had.

docs/format.md describes the numbers and the distance.
"""

from array import array

from ..viper import const, expect, micropython, ptr16, ptr32, uint, words
from .values import Answer

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator

    from ..tree import Tree

# `numbers` has 15 bits in each: a header,
STATES = const(0)
WATCHED = const(1)
STATE_SIZE = const(2)
LIMIT = const(3)  # in two halves, the high one first
RECORDS = const(5)
# a record for each column that is watched,
COLUMN = const(0)
CHOICES = const(1)  # 0 for a number; for words, the categories and one more for all others
MISSING_COST = const(2)
TOP = const(3)  # the float32 exponent of the numbers that take 28 bits
BASE = const(4)  # in two halves, plus NO_BASE
RECORD = const(6)
# and the states. Each is its own cost, then for each column a centre and a weight, or a cost a choice.

NO_BASE = const(1 << 29)
MIDDLE = const(16384)  # the level of a column's base
LOW_CENTRE = const(MIDDLE - 512)  # the level that a centre of 0 stands for

# `work` has these, then a level and a cost for each record.
_FIRST_STATE = const(0)
_END_STATE = const(1)
NEAREST = const(2)
SLOTS = const(3)

_UNSEEN = const(255)
_OFF = const(64 * 6)  # the cost of being two and a half spreads from a centre
_MOST_NAMED = const(5)


class States(Answer):
    """A row whose distance from every state is above `limit` is an anomaly."""

    kind = 3

    def __init__(self, numbers: "Any") -> None:
        if not 0 <= min(numbers) <= max(numbers) < 1 << 15:
            raise ValueError
        self.numbers = array("H", numbers)

    @property
    def count(self) -> int:
        return self.numbers[STATES]

    @property
    def limit(self) -> int:
        return self.numbers[LIMIT] << 15 | self.numbers[LIMIT + 1]

    def check(self, tree: "Tree") -> None:
        numbers, size, last = self.numbers, 1, -1
        for record, _ in parts(numbers, 0):
            column = tree.columns[numbers[record + COLUMN]]
            if (
                numbers[record + COLUMN] <= last
                or numbers[record + CHOICES] != (column.kind and len(column.categories) + 1)
                or numbers[record + TOP] >> 9
                or numbers[record + BASE] >> 13 not in (1, 2)
            ):
                raise ValueError
            size, last = size + (numbers[record + CHOICES] or 2), numbers[record + COLUMN]
        whole = len(numbers) == start_of(numbers, numbers[STATES]) and size == numbers[STATE_SIZE]
        if not (whole and numbers[STATES] and self.limit and len(tree.labels) == 2 and last >= 0):
            raise ValueError

    def columns_read(self) -> "list[int]":
        return [self.numbers[record + COLUMN] for record, _ in parts(self.numbers, 0)]

    def probabilities(self, tree: "Tree", cells: array) -> "dict[Any, float]":
        raise ValueError("an anomaly model has no probabilities: use anomaly_score")

    def distances(self, tree: "Tree", cells: "Any", width: int, count: int) -> array:
        """Return how far each row is from its nearest state. See `rows` for the arguments."""
        if count and (width < len(tree.columns) or len(cells) < (count - 1) * width + len(tree.columns)):
            raise ValueError("the cells do not hold %d rows for this model" % count)
        expect(count * len(self.numbers))
        found = words(count)
        _measure_rows(cells, width, count, self.numbers, new_work(self.numbers), found)
        return found

    def decide_rows(self, tree: "Tree", cells: "Any", width: int, count: int) -> array:
        found, limit = self.distances(tree, cells, width, count), self.limit
        for row in range(count):
            found[row] = found[row] > limit
        return found

    def predictor(
        self, tree: "Tree", typecode: str, missing: "int | None"
    ) -> "tuple[array, Callable[[], Any]]":
        from .keying import keyer

        inputs, cells, make_keys = keyer(tree, typecode, missing)
        numbers, work, verdict = self.numbers, new_work(self.numbers), (self.limit, tuple(tree.labels))

        def predict() -> "Any":
            make_keys()
            to_levels(0, 0, cells, numbers, work)
            return verdict[1][distance(0, 0, numbers, work) > verdict[0]]

        return inputs, predict

    def heading(self, tree: "Tree") -> str:
        count = self.count
        lines = [
            "Healthy rows are near %s:" % ("one of these %d states" % count if count > 1 else "this state")
        ]
        for state in range(count):
            said = ["%s %s" % pair for pair in self.usual(tree, state)]
            lines.append("%d. %s" % (state + 1, ", ".join(said)))
        return "\n".join(lines)

    def leaf_text(self, leaf: "Any") -> str:
        return "anomaly if far from every state, else normal"

    conclusion = leaf_text

    def usual(self, tree: "Tree", state: int) -> "Iterator[tuple[str, str]]":
        """Yield each column's name, and its likely words or the numbers within two spreads of its centre."""
        from ..base.keys import text_of

        numbers = self.numbers
        for record, at in parts(numbers, state):
            column = tree.columns[numbers[record + COLUMN]]
            if column.kind:
                costs = numbers[at : at + len(column.categories) + 1]
                likely = min(costs) + 32
                names = [name for name, cost in zip(column.categories, costs) if cost <= likely]
                yield (
                    column.name,
                    " or ".join(names[:_MOST_NAMED]) + " or others" * (len(names) > _MOST_NAMED),
                )
            else:
                low, high = [text_of(self.key_at(record, at, spreads)) for spreads in (-2, 2)]
                yield column.name, low + " to " + high

    def key_at(self, record: int, at: int, spreads: int) -> int:
        """Return a round number about so many spreads above a centre."""
        from ..base.keys import nearest_short

        numbers = self.numbers
        base = (numbers[record + BASE] << 15 | numbers[record + BASE + 1]) - NO_BASE
        centre, spread = base + LOW_CENTRE - MIDDLE + numbers[at], 1024 // (numbers[at + 1] or 1)
        return nearest_short(centre + spreads * spread, (spread >> 2) + 1, numbers[record + TOP] - 154)

    def explain(self, tree: "Tree", cells: array, lines: "list[str]") -> str:
        from ..base.keys import text_of

        numbers, work = self.numbers, new_work(self.numbers)
        to_levels(0, 0, cells, numbers, work)
        far = distance(0, 0, numbers, work)
        state = work[NEAREST]
        score = "(score %d.%02d)" % divmod(-(-100 * far // self.limit), 100)
        if far <= self.limit:
            return "the row is near state %d, so it is normal %s" % (state + 1, score)
        # Near a rare state no column is off, so say what is off for the nearest common one.
        own = [numbers[start_of(numbers, state)] << 3 for state in range(self.count)]
        common = [state for state, cost in enumerate(own) if cost <= max(min(own), self.limit >> 1)]
        state = min([(_distance_from(numbers, work, state), state) for state in common])[1]
        _distance_from(numbers, work, state)
        costs, off = [work[at] for at in range(SLOTS + 1, len(work), 2)], []
        least = min(max(costs), max(_OFF, max(costs) >> 3))
        for slot, ((record, at), (name, usual)) in enumerate(
            zip(parts(numbers, state), self.usual(tree, state))
        ):
            column, value = tree.columns[numbers[record + COLUMN]], cells[numbers[record + COLUMN]]
            if costs[slot] < least:
                continue
            if not value:
                said = "is missing"
            elif column.kind:
                said = (
                    "has a word never seen"
                    if value == _UNSEEN
                    else "= %s is rare" % column.categories[value - 1]
                )
            else:
                side = "high" if work[SLOTS + 2 * slot] > LOW_CENTRE + numbers[at] else "low"
                said = "= %s is %s" % (text_of(value), side)
            off.append((-costs[slot], slot, "%s %s (usually %s)" % (name, said, usual)))
        named = [said for _, _, said in sorted(off)[:_MOST_NAMED]]
        if len(off) > _MOST_NAMED:
            named.append("%d more off" % (len(off) - _MOST_NAMED))
        return "%s for state %d, so it is an anomaly %s" % (", ".join(named), state + 1, score)


def anomaly_score(tree: "Tree", row: "Any") -> float:
    """Return `Tree.anomaly_score`."""
    from .rows import encode

    if not isinstance(tree.answer, States):
        raise ValueError("anomaly_score needs a model trained with algorithm='anomaly'")
    return tree.answer.distances(tree, encode(tree, row), len(tree.columns), 1)[0] / tree.answer.limit


def _distance_from(numbers: array, work: array, state: int) -> int:
    """This leaves each column's cost in `work`."""
    work[_FIRST_STATE], work[_END_STATE] = state, state + 1
    return distance(0, 0, numbers, work)


def start_of(numbers: array, state: int) -> int:
    return RECORDS + RECORD * numbers[WATCHED] + state * numbers[STATE_SIZE]


def parts(numbers: array, state: int) -> "Iterator[tuple[int, int]]":
    """Yield where each column's record starts, and where its part of a state does."""
    at = start_of(numbers, state) + 1
    for record in range(RECORDS, start_of(numbers, 0), RECORD):
        yield record, at
        at += numbers[record + CHOICES] or 2


def new_work(numbers: array) -> array:
    work = words(SLOTS + 2 * numbers[WATCHED])
    work[_END_STATE] = numbers[STATES]
    return work


@micropython.viper
def to_levels(value: int, first: int, cells: ptr32, numbers: ptr16, work: ptr32):
    """Put the row at `cells[first]` in `work`: codes as they are, and keys as levels from 1 to 32,767."""
    zero = uint(1) << 31
    record = RECORDS
    slot = SLOTS
    end = SLOTS + 2 * numbers[WATCHED]
    while end - slot:
        key = uint(cells[first + numbers[record + COLUMN]])
        if numbers[record + CHOICES] or not key:
            value = int(key) & 255
        else:
            value = int(key - zero) if key >> 31 else int(zero - key)
            drop = numbers[record + TOP] - (value >> 23)
            if drop > 27 or not value >> 23:
                value = 0
            else:
                value = 1 << 29 if drop < 0 else (value & 0x7FFFFF | 0x800000) << 4 >> drop
            if not key >> 31:
                value = 0 - value
            value -= (numbers[record + BASE] << 15 | numbers[record + BASE + 1]) - NO_BASE - MIDDLE
            if value >> 15 or not value:
                value = 1 if value < 1 else 32767
        work[slot] = value
        slot += 2
        record += RECORD


@micropython.viper
def distance(cost: int, at: int, numbers: ptr16, work: ptr32) -> int:
    """Return the distance to the nearest state, in 64ths, and note which. The first two are variables.

    A number costs the square of its spreads from the centre, but past two it grows in a straight line.
    """
    end = SLOTS + 2 * numbers[WATCHED]
    state = work[_FIRST_STATE]
    least = (1 << 29) + ((1 << 29) - 1)
    while work[_END_STATE] - state:
        at = RECORDS + RECORD * numbers[WATCHED] + state * numbers[STATE_SIZE]
        left = least - (numbers[at] << 3)  # what this state may yet cost, and be the nearest
        at += 1
        record = RECORDS + CHOICES
        slot = SLOTS
        while end - slot and left > 0:
            cost = work[slot]
            choices = numbers[record]
            if not cost:
                cost = numbers[record + MISSING_COST - CHOICES] << 3
            elif choices:
                cost = numbers[at - 1 + (cost if cost < choices else choices)] << 3
            else:
                cost -= LOW_CENTRE + numbers[at]
                if cost < 0:
                    cost = 0 - cost
                cost = cost * numbers[at + 1] >> 5  # in 32nds of a spread
                if cost >> 16:
                    cost = 65535
                cost = cost - 32 << 3 if cost >> 6 else cost * cost >> 4
            work[slot + 1] = cost
            left -= cost
            at += choices if choices else 2
            record += RECORD
            slot += 2
        if left > 0:
            least -= left
            work[NEAREST] = state
        state += 1
    return least


@micropython.viper
def _measure_rows(cells: ptr32, width: int, count: int, numbers: ptr16, work: ptr32, found: ptr32):
    for row in range(count):
        to_levels(0, row * width, cells, numbers, work)
        found[row] = int(distance(0, 0, numbers, work))

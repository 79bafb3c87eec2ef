"""`anomaly`: groups healthy rows into a few states, and sets how far from them a row may be.

States are split in rounds, as in k-means, and a pass over the rows gives each its nearest. The limit
comes from rows that their model never saw: whole stretches are left out in turn, since neighbours in a
log are near copies.
"""

from array import array

from ..base.errors import option
from ..model.anomaly import CHOICES, LIMIT, STATE_SIZE, STATES, States, distance, new_work, parts, start_of
from ..model.nodes import Builder
from ..model.save import size
from ..tree import Tree
from ..viper import const, expect, micropython, ptr8, ptr16, ptr32, words
from .identifiers import usable
from .scales import Scales, log, root

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..base.steps import Status, Steps
    from ..data.table import Table

_MOST_BYTES = const(8192)
_MOST_STATES = const(16)
_MOST_NUMBERS = const(4096)  # in all states
_ROWS_A_STATE = const(10)  # and one more for each column,
_MOST_ROWS_A_STATE = const(32)  # up to this
_LEAST_IN_STATE = const(3)
_LEAST_ROWS = const(8)
_SHAPING_ROWS = const(2000)  # more are sampled; 2,048 would fill a sum of squares
_PRIOR_ROWS = const(4)  # what a state borrows from the others
_WORD_COST = const(16)  # in eighths, while states are forming, of a word that a state never has
_FLOOR = const(5)  # a state's spread is at least the column's over this
_FEWEST_ALARMS = const(150)  # in hundredths of a row: with fewer expected, even the farthest row is too near
_FOLDS = const(4)
_STRETCHES = const(8)
_BUCKETS = const(64 * 17)  # of distances: 64 to each doubling, up to 2 ** 22

# As in `model.anomaly`: kernels see only their own module's constants.
_WATCHED = const(1)
_RECORDS = const(5)
_COLUMN = const(0)
_CHOICES = const(1)
_RECORD = const(6)
_LOW_CENTRE = const(16384 - 512)
_NEAREST = const(2)
_SLOTS = const(3)
_OUTER = const(1 << 15)  # and in `scales`

# A pass's job; then where each column's bins start among the levels.
_ROW = const(0)
_ROWS = const(1)
_FOLD = const(2)
_PHASE = const(3)
_SHARE = const(4)  # of the rows that shape the states, in 65,536ths; 0 to measure the fold's instead
_SUM_SIZE = const(5)
_NOISE = const(6)
_STARTS = const(7)


def learn(status: "Status", table: "Table", options: "dict[str, Any]") -> "Steps":
    if len(table.classes) != 1:
        raise ValueError(
            "%s learns from healthy rows alone, with no label such as '%s': read them with %s"
            % (option("algorithm", "anomaly"), table.label_name, option("label", False))
        )
    for name in "max_depth", "class_weight":
        if options[name] is not None:
            raise ValueError("%s has no meaning for %s" % (option(name), option("algorithm", "anomaly")))
    rows = table.row_count
    if rows < _LEAST_ROWS:
        raise ValueError(
            "it takes at least %d healthy rows to learn what is normal, not %d" % (_LEAST_ROWS, rows)
        )
    expect(100 * rows * len(table.columns))
    columns, notes = usable(table, restarting_too=False)
    status.begin("training", 1 + _FOLDS)
    table.store.begin(table.memory)
    scales = Scales(table)
    for column in columns:
        yield from scales.add(column)
    if not scales.spreads:
        raise ValueError(
            "no column has values that tell healthy rows from others" + "".join(["; " + n for n in notes])
        )

    grouper, budget = _Grouper(table, scales), options["max_bytes"] or _MOST_BYTES
    share = min(_ROWS_A_STATE + len(scales.spreads), _MOST_ROWS_A_STATE)
    most = min(_MOST_STATES, rows // share, _MOST_NUMBERS // scales.head[STATE_SIZE])
    most = max(1, min(most, options["max_nodes"] or most))
    builder = Builder()
    builder.leaf(0, (), 0)
    labels = ["normal", "anomaly"]
    model = Tree(
        scales.columns, table.label_name, labels, "anomaly", builder.nodes, builder.counts, builder.extras
    )
    while True:
        model.answer = States((yield from grouper.fit(most, _FOLDS)))
        numbers, over = model.answer.numbers, size(model) - budget
        if over > 0:
            scales.drop_ranges()
            over = size(model) - budget
        if over <= 0 or numbers[STATES] == 1:
            break
        most = max(1, numbers[STATES] - 1 - over * 2 // (3 * numbers[STATE_SIZE]))
    if over > 0 and not options["max_bytes"]:
        notes.append("so many columns take %d bytes, even with one state" % (budget + over))
    elif over > 0:
        raise ValueError(
            "%s is too few: the least model takes %d" % (option("max_bytes", budget), budget + over)
        )

    status.done += 1
    rate = max(1, int(options["false_alarms"] * 100_000 + 0.51))  # rounded, as a board's floats are short
    limit = 0
    for held_out in True, False:  # by chance the whole model may fit even its own rows worse
        tally = words(_BUCKETS)
        for fold in range(_FOLDS):
            states = (yield from grouper.fit(most, fold)) if held_out else numbers
            yield from grouper.sweep(states, fold, 0, tally)
            status.done += held_out
        limit = max(limit, _limit(tally, rows, rate))
    if rows * rate < 1000 * _FEWEST_ALARMS:
        notes.append("%d rows are too few to measure so few false alarms, so the limit has a margin" % rows)

    # Only differences between the states' own costs matter, and the score says more without the rest.
    starts = range(start_of(numbers, 0), len(numbers), numbers[STATE_SIZE])
    least = min([numbers[at] for at in starts])
    for at in starts:
        numbers[at] -= least
    numbers[LIMIT], numbers[LIMIT + 1] = divmod(max(1, limit - 8 * least), 1 << 15)
    model.notes = notes
    return model


def _limit(tally: array, rows: int, rate: int) -> int:
    """Return a distance that `rate` in 100,000 rows should pass, and that twice as many seldom will."""
    expected = rows * rate // 1000  # in hundredths of a row
    if expected >= _FEWEST_ALARMS:
        return _ranked(tally, max(1, min(expected, 2 * expected - 15 * root(2 * expected)) // 100))
    # Too few rows to have seen such a distance: go on from the farthest, as a long tail would.
    far = _ranked(tally, 1)
    reach = 2 * (far - _ranked(tally, rows >> 1)) * log(1000 * _FEWEST_ALARMS, rows * rate) // log(rows, 2)
    return min(far + reach, 1 << 28)


def _ranked(tally: array, rank: int) -> int:
    """Return the greatest distance in the bucket of the row that is so far from the top."""
    bucket = _BUCKETS
    while rank > 0:
        bucket -= 1
        rank -= tally[bucket]
    shift = max(0, (bucket >> 6) - 1)
    return (bucket + 1 - (shift << 6) << shift) - 1


class _Grouper:
    """A state's `sums` are its rows, then for each column a count, a sum and squares, or a count a choice."""

    def __init__(self, table: "Table", scales: Scales) -> None:
        self.table, self.scales = table, scales
        self.choices = [scales.head[record + CHOICES] for record, _ in parts(scales.head, 0)]
        self.size = 1 + sum([choices or 3 for choices in self.choices])
        self.job = array("I", (0, table.row_count, 0, 0, 0, self.size, 0)) + scales.starts

    def fit(self, most: int, fold: int) -> "Steps":
        """Return a model's numbers, but for its limit, from the rows outside a fold."""
        share = min(1 << 16, (_SHAPING_ROWS << 16) // self.table.row_count)
        numbers = self.scales.head + array("H", bytes(2 * self.scales.head[STATE_SIZE]))
        numbers[STATES] = wanted = passes = 1
        while True:
            sums = words(numbers[STATES] * self.size)
            yield from self.sweep(numbers, fold, share, sums)
            starts = [at for at in range(0, len(sums), self.size) if sums[at] >= _LEAST_IN_STATE]
            passes, splits = passes - 1, 0
            if not passes:
                if wanted == most:
                    return (yield from self._finish(sums, starts))
                wanted = min(most, wanted + (wanted >> 1 or 1))
                passes, splits = 2 + (wanted == most), wanted - len(starts)
            numbers = yield from self._move(sums, starts, splits)

    def sweep(self, numbers: array, fold: int, share: int, sums: array) -> "Steps":
        job, work, step = self.job, new_work(numbers), max(1, 80_000 // len(numbers))
        job[_ROW], job[_FOLD], job[_PHASE], job[_SHARE], job[_NOISE] = 0, fold, 0, share, 0
        for cells, order, first, last in self.table.store.spans(0, self.table.row_count):
            for start in range(first, last, step):
                _sweep(
                    start,
                    min(last, start + step),
                    cells,
                    order,
                    job,
                    self.scales.levels,
                    numbers,
                    work,
                    sums,
                    distance,
                )
                yield

    def _columns(self, sums: array, at: int) -> "Any":
        """Yield each column's spread in the table, or 0 for words, and its sums in the state at `at`."""
        at += 1
        for choices, spread in zip(self.choices, self.scales.spreads):
            yield spread, sums[at : at + (choices or 3)]
            at += choices or 3

    def _move(self, sums: array, starts: "list[int]", splits: int) -> "Steps":
        """Return states at their rows' means that weigh each column alike, with the widest split in two."""
        states: list[array] = []
        widths = []
        for start in starts:
            state, width, widest = array("H", (0,)), 0, (0, 0, (), ())
            for spread, own in self._columns(sums, start):
                at = len(state)
                if spread:
                    state.append(_mean(own))
                    state.append(1024 // spread)
                    error = splits and 16 * _error(own) // (spread * spread)
                else:
                    rows = sum(own) or 1
                    state.extend(array("H", [_WORD_COST * (rows - count) // rows for count in own]))
                    error = splits and _WORD_COST * sum([count * (rows - count) for count in own]) // rows
                width += error
                if error > widest[0]:
                    if spread:
                        step = root(_error(own) // own[0]) * 3 >> 2 or 1
                        sides: Any = [max(0, state[at] - step)], [state[at] + step]
                    else:
                        commonest = list(own).index(max(own))
                        sides = [
                            [_WORD_COST * ((code == commonest) == side) for code in range(len(own))]
                            for side in (0, 1)
                        ]
                    widest = error, at, sides[0], sides[1]
            if width and sums[start] >= 2 * _LEAST_IN_STATE:
                widths.append((-width, len(states), widest))
            states.append(state)
            yield
        for _, index, (_, at, one, other) in sorted(widths)[:splits]:
            states.append(states[index][:])
            states[index][at : at + len(one)] = array("H", one)
            states[-1][at : at + len(one)] = array("H", other)
        numbers = self.scales.head[:]
        numbers[STATES] = len(states)
        for state in states:
            numbers.extend(state)
        return numbers

    def _finish(self, sums: array, starts: "list[int]") -> "Steps":
        """Return states whose costs are twice the negative logarithm of how likely a row is."""
        pools: list[Any] = [[0] * (choices or 2) for choices in self.choices]  # of all the states
        for start in starts:
            for pool, (spread, own) in zip(pools, self._columns(sums, start)):
                for at, amount in enumerate((own[0], _error(own)) if spread else own):
                    pool[at] += amount
            yield
        numbers, rows = self.scales.head[:], sum([sums[start] for start in starts])
        numbers[STATES], numbers[LIMIT], numbers[LIMIT + 1] = (
            len(starts),
            32767,
            32767,
        )  # as large as they get
        for start in starts:
            first, cost = len(numbers), log(rows, sums[start])
            numbers.append(0)
            for pool, (spread, own) in zip(pools, self._columns(sums, start)):
                if spread:
                    floor = 16 * spread * spread // (_FLOOR * _FLOOR)
                    error = _error(own) + _PRIOR_ROWS * pool[1] // (pool[0] or 1)
                    variance = 16 * error // (own[0] + _PRIOR_ROWS) + floor
                    numbers.append(_mean(own))
                    numbers.append(root((1 << 26) // variance) + 1 >> 1)
                    cost += log(variance, floor) + 1 >> 1
                else:
                    # A new word is about as likely as those that came once.
                    whole, new = 16 * sum(pool) or 1, 16 * pool.count(1) or 1
                    for count, pooled in zip(own, pool):
                        share = count * whole + _PRIOR_ROWS * (16 * pooled or new)
                        numbers.append(log((sum(own) + _PRIOR_ROWS) * whole, share))
            numbers[first] = min(cost, 32767)
            yield
        return numbers


def _mean(sums: array) -> int:
    return (sums[1] + (sums[0] >> 1)) // sums[0] if sums[0] else 512


def _error(sums: array) -> int:
    """Return the sum of the squared differences from the mean."""
    return sums[2] - sums[1] * sums[1] // (sums[0] or 1)


@micropython.viper
def _sweep(
    first: int, last: int, cells: ptr8, order: ptr32, job: ptr32, levels: ptr16, numbers: ptr16, work: ptr32,
    sums: ptr32, distance,
):  # fmt: skip
    """Add rows outside the fold to their nearest states' sums; or tally the distances of those inside it."""
    watched = numbers[_WATCHED]
    while last - first:
        row = order[first]
        first += 1
        inside = int(job[_ROW] * _STRETCHES // job[_ROWS] & _FOLDS - 1 == job[_FOLD])
        job[_ROW] += 1
        job[_PHASE] = job[_PHASE] + 40503 & 65535  # the golden ratio samples evenly, whatever a log's period
        if inside | int(job[_PHASE] >= job[_SHARE]) if job[_SHARE] else 1 - inside:
            continue
        slot = 0
        while watched - slot:
            at = job[_STARTS + slot] + 2 * cells[row + numbers[_RECORDS + _COLUMN + _RECORD * slot]]
            value = levels[at]
            width = (levels[at + 1] & _OUTER - 1) - value
            if width:  # draw a value from the bin, or states would fit its middle better than any real row
                noise = job[_NOISE] * 1597 + 51749 & 0xFFFFF
                job[_NOISE] = noise
                if levels[at + 1] & _OUTER:
                    width = (width * (noise >> 12) >> 8) * (noise >> 4 & 255) >> 8
                value += width * (noise >> 12) >> 8
            work[_SLOTS + 2 * slot] = value
            slot += 1
        value = int(distance(0, 0, numbers, work))
        if inside:
            at = 0
            while value >> 7:
                value >>= 1
                at += 64
            sums[at + value if at + value < _BUCKETS else _BUCKETS - 1] += 1
            continue
        at = work[_NEAREST] * job[_SUM_SIZE]
        sums[at] += 1
        at += 1
        slot = 0
        while watched - slot:
            value = work[_SLOTS + 2 * slot]
            choices = numbers[_RECORDS + _CHOICES + _RECORD * slot]
            if value and choices:
                sums[at + value - 1] += 1
            elif value:
                value -= _LOW_CENTRE
                if value >> 10:
                    value = 0 if value < 0 else 1023
                sums[at] += 1
                sums[at + 1] += value
                sums[at + 2] += value * value
            at += choices if choices else 3
            slot += 1

"""Tells a clock, a counter or a recording's name from a measurement that the rows were sorted by.

A clock advances evenly from row to row, and starts again only with a new recording. Sorted measurements
lie at uneven distances. A column's name only settles what its values leave open.
"""

from ..base.keys import integers, key_of
from ..columns import NUMBER
from ..viper import const, micropython, ptr8, ptr32, words

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterator

    from ..data.table import Table

_ENOUGH_VALUES = const(8)
_MOST_STEPS = const(64)
_FEW_RESTARTS = const(2)

_TIMES = "time timestamp ts date datetime epoch millis micros uptime elapsed ticks clock"
_TIME_UNITS = "stamp unix utc in ms us s sec secs seconds min minutes h source"
_COUNTS = "id no nr n t row rowid num number index idx seq sample serial record unnamed"
_RECORDINGS = "file filename session recording run trial take"

_CLOCK = "looks like a clock or a counter"
_RECORDING = "seems to name the recording"

# The words of `_follow`'s state.
_CODE = const(0)
_LABEL = const(1)
_STILL = const(2)  # changes of class while the code stayed the same
_MOVING = const(3)  # and while it moved on
_RISING = const(4)  # whether moving on is up
_WAIT = const(5)  # rows
_STATE = const(6)


def judge(table: "Table", index: int, known: int) -> "tuple[str, bool] | None":
    """Return what the column seems to be and whether that is sure, or None for an honest one."""
    name = table.columns[index].name.encode().lower().decode()  # as bytes, the same on every runtime
    parts = "".join([letter if letter >= "a" else " " for letter in name]).split()
    table.store.begin(table.memory)
    try:
        if table.columns[index].kind == NUMBER:
            return _judge_numbers(table, index, known, parts)
        return _judge_words(table, index, _made_of(parts, _RECORDINGS, "name " + _COUNTS))
    finally:
        table.store.end()


def _made_of(parts: "list[str]", keywords: str, fillers: str) -> bool:
    """Whether a name has a keyword, and nothing else but fillers: `time_ms` has, and `rise time` has not."""
    others = [part for part in parts if part not in keywords.split()]
    return len(others) < len(parts) and all([part in fillers.split() for part in others])


def _judge_words(table: "Table", index: int, named_so: bool) -> "tuple[str, bool] | None":
    names = table.columns[index].categories
    shapes = ["".join(["0" if "0" <= c <= "9" else c for c in name]) for name in (names[0], names[-1])]
    if all([_is_stamp(shape) for shape in shapes]):
        return _CLOCK, True
    seen, state = set(), words(_STATE)
    for _, code, _ in _changes(table, index, state):
        if code in seen:
            return None  # it came again
        seen.add(code)
    mixed = state[_STILL]
    first, last = [shape.replace("0", "") for shape in shapes]
    start = {8: "20", 10: "1", 13: "1"}.get(len(names[0]))  # of 20240304, or of a Unix time in s or ms
    if first == last == ":" or (not first and start and names[0].startswith(start)):
        return (_CLOCK, False) if 4 * mixed <= len(seen) + 4 else None
    if mixed:
        return None
    is_numbered = "0" in shapes[0] and "0" in shapes[1] and first == last and first.strip("-.<>= ")
    is_file = first[-4:] == last[-4:] and first[-4:-3] == "."
    has_class = all(
        [any([str(label) in name for label in table.classes if len(str(label)) > 2]) for name in names]
    )
    if named_so or is_file or (table.classes and (has_class or is_numbered)):
        return _RECORDING, named_so or is_file
    return None


def _is_stamp(shape: str) -> bool:
    """Whether a word whose digits are all 0 is a date, or a time with seconds."""
    for mark in "-/. ":
        parts = shape.split(mark)
        if len(parts) > 2 and parts[0] in ("0", "00", "0000") and parts[2][:1] == "0" and len(parts[1]) < 4:
            has_year = "0000" in (parts[0], parts[2][:4])
            if has_year or (mark == "/" and parts[2][:2] == "00"):
                return True
    return "0:00:00" in shape


def _judge_numbers(table: "Table", index: int, known: int, parts: "list[str]") -> "tuple[str, bool] | None":
    column, rises, falls = table.columns[index], table.rises[index], table.falls[index]
    restarts, ticks = min(rises, falls), max(rises, falls)
    counts = not column.name or parts[-1:] == ["id"] or _made_of(parts, _COUNTS, "")
    if (
        (counts or column.name.endswith("Id"))
        and rises + falls == known - 1
        and _numbers_rows(table, index, known)
    ):
        return _CLOCK, True
    if 5 * restarts >= ticks:
        return None
    is_date = key_of(19700101) <= column.low and column.high <= key_of(21001231)
    if not restarts and (is_date or (column.low > key_of(9e8) and column.high - column.low < 1 << 22)):
        return _CLOCK, ticks >= _ENOUGH_VALUES  # a date as a number, or a Unix time
    is_timed = _made_of(parts, _TIMES, _TIME_UNITS)
    if is_timed and ticks + 1 >= _ENOUGH_VALUES:
        return _CLOCK, True
    # A spreadsheet counts days, which float32 holds in 256ths: an hour's rows have few values, all uneven.
    is_serial = key_of(40000) < column.low < key_of(55000) and column.high - column.low < 366 << 8
    if is_serial and not restarts and (is_timed or any([key & 255 for key in table.highs[index]])):
        return _CLOCK, True

    # A counter that wraps, or a board that reboots, may do so while each class is recorded in its turn.
    changes = max(1, len(table.classes) - 1) if restarts <= _FEW_RESTARTS else 1
    stride = known // max(_MOST_STEPS, 8 * restarts)
    steps, mixed, within = _steps(table, index, rises > falls, stride, changes)
    if _made_of(parts, _RECORDINGS, _COUNTS) and not (restarts or mixed):
        return _RECORDING, True
    if not (counts or table.classes):
        return None  # a number to predict is often measured along a sweep
    # A grid of settings has even steps too, but its classes change within a setting or a sweep.
    if (restarts and within > changes) or (2 * ticks < known and 4 * mixed > ticks + 4):
        return None
    if ticks == known - 1 and _has_a_period(table.lows[index], table.highs[index]):
        return _CLOCK, counts
    return (
        (_CLOCK, counts)
        if ticks + 1 >= _ENOUGH_VALUES and _are_even(steps, 8 * (rises + falls) < 7 * known)
        else None
    )


def _numbers_rows(table: "Table", index: int, known: int) -> bool:
    """Whether values are whole and different, and either leave few gaps or are too large for a reading."""
    keys = table.highs[index]
    values = integers(key_of(1), table.columns[index].low, *keys)[0]
    one = values[0]
    if len(keys) < known <= 254 or any([value % one for value in values]):
        return False
    low, span = values[1] // one, (values[-1] - values[1]) // one + 1
    return low >= 0 and span >= known and (3 * span <= 4 * known or low > 9999)


def _steps(
    table: "Table", index: int, rising: bool, stride: int, changes: int
) -> "tuple[list[Any], int, int]":
    """Return steps of `stride` rows or more, as (rows, first key, last key).

    Also how often the class changed while the value stood still, and how often at all between restarts.
    It stops once that is more than `changes`.
    """
    keys = (rising and table.lows[index]) or table.highs[index]
    steps: list[Any] = []
    state = words(_STATE)
    state[_RISING] = rising
    start = restarts = last = 0
    for row, code, label in _changes(table, index, state):
        if state[_CODE] and (code > state[_CODE]) != rising:
            restarts += 1
        elif state[_CODE]:
            state[_MOVING] += label != state[_LABEL]
            if len(steps) < 2 * _MOST_STEPS:
                steps.append((row - start, last, keys[code - 1]))
        if restarts and state[_STILL] + state[_MOVING] > changes:
            break
        start, last, state[_WAIT] = row, keys[code - 1], stride
    return steps, state[_STILL], state[_STILL] + state[_MOVING]


def _are_even(steps: "list[Any]", repeats: bool) -> bool:
    """Whether most steps take the rows that the usual pace predicts, to within half their square root.

    Sorted random values stray by about the whole root, so two in five of their steps pass; more
    do where a value `repeats`.
    """
    values = integers(*[key for step in steps for key in step[1:]])[0]
    sizes = [(abs(values[2 * at + 1] - values[2 * at]), steps[at][0]) for at in range(len(steps))]
    by_pace = sorted([((size << 10) // rows, size, rows) for size, rows in sizes])
    usual = by_pace[len(sizes) >> 2 : len(sizes) - (len(sizes) >> 2)]
    distance, time = sum([each[1] for each in usual]), sum([each[2] for each in usual])
    even = [1 for size, rows in sizes if 4 * (size * time - rows * distance) ** 2 <= rows * distance**2]
    return 12 * (len(even) - 1) > (9 if repeats else 8) * len(sizes)


def _has_a_period(lows: "Any", highs: "Any") -> bool:
    """Whether the shorter steps are alike, as in a loop that is sometimes held up but never early.

    From one bin to the next is one row's step. Between sorted measurements some are always tiny.
    """
    count = min(len(highs) - 1, 2 * _MOST_STEPS)
    if not lows or count < _MOST_STEPS >> 1:
        return False
    values = integers(*[key for at in range(count) for key in (highs[at], lows[at + 1])])[0]
    steps = sorted([values[2 * at + 1] - values[2 * at] for at in range(count)])
    return 3 * steps[count >> 5] > 2 * steps[count >> 1]


def _changes(table: "Table", index: int, state: "Any") -> "Iterator[tuple[int, int, int]]":
    """Yield the row, code and class wherever `_follow` stops; `state` then still has those before."""
    row = 0
    label = len(table.columns)
    classes = 255 if table.classes else 0  # a mask: a number to predict has none
    for cells, order, at, end in table.store.spans(0, table.row_count):
        row -= at
        while True:
            at = _follow(at, state, cells, order, end, index, label, classes)
            if at == end:
                break
            code, answer = cells[order[at] + index], cells[order[at] + label] & classes
            yield row + at, code, answer
            state[_CODE], state[_LABEL] = code, answer
        row += end


@micropython.viper
def _follow(
    at: int, state: ptr32, cells: ptr8, order: ptr32, end: int, column: int, label: int, classes: int
) -> int:
    """Return the first row from `at` whose code is another, unless it only moves on during the wait."""
    while at < end:
        code = cells[order[at] + column]
        if code:
            counter = _STILL
            if code != state[_CODE]:
                if not state[_WAIT] or int(code > state[_CODE]) != state[_RISING]:
                    break
                state[_CODE] = code
                counter = _MOVING
            answer = cells[order[at] + label] & classes
            if answer != state[_LABEL]:
                state[_LABEL] = answer
                state[counter] += 1
        if state[_WAIT]:
            state[_WAIT] -= 1
        at += 1
    return at

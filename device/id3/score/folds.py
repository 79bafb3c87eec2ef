"""Which rows each tree is trained and tested on: at random, in stretches, or by whole groups.

A split is two bit masks, of the rows to train on and to test: row i is bit i & 7 of byte i >> 3. They are
made from `parts`, which has a byte for each row, and `roles`, which says what each part is for.
"""

from binascii import crc32

from ..base.errors import DataError, option, refuse
from ..base.random import Random
from ..base.untidy import fold
from ..columns import CATEGORY, UNUSED
from ..viper import const, micropython, ptr8, ptr32

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterator

    from ..data.table import Table

    Split = tuple[bytearray, bytearray]

# Roles. 0 is training.
_TEST = const(1)
_IDLE = const(2)

_PARTS = const(250)
_OTHER = const(254)  # the part of rows that later folds test
_SPARE = const(255)  # the part of rows left over from a training size
_STREAM = const(0x5B117)  # keeps these draws apart from a learner's under the same seed
_PAIRS = const(400)  # of neighbouring rows, to judge a column by
_FEWEST_PAIRS = const(24)
_MOST_TURNS = const(16)  # sources that write to one log in turn
_FEWEST_LEVELS = const(8)  # columns with fewer are as smooth in an enumerated table as in a log


class Plan:
    """`by` is "random", "order", "groups", or the name of the table's column `without`."""

    without: "Any" = None

    def __init__(self, table: "Table", by: "Any", seed: int, path: "Any" = None) -> None:
        self.table, self.seed = table, seed
        self.groups = None
        if by is None or (isinstance(by, str) and by == "auto"):
            by = getattr(table, "groups", None) or ("order" if is_log(table) else "random")
        if not isinstance(by, str):
            if isinstance(by, (int, float)) or len(by) != table.row_count:
                refuse("folds_by", "auto, random, order, a column's name or a group for each row", type(by))
            self.groups, by = by, "groups"
        elif by not in ("random", "order"):
            from ..data.options import position

            try:
                self.without = position([column.name for column in table.columns], by, None)
            except DataError as error:
                raise DataError("%s takes no label or ignored column, and %s" % (option("folds_by"), error))
            self.groups, by = _groups_in(table, self.without, path), table.columns[self.without].name
        self.by = by
        self.labels: Any = cells_of(table, -1)  # so the table's cells are not needed again

    def folds(self, count: int) -> "tuple[int, Iterator[Split]]":
        """Return how many splits there are, and the splits, which between them test each row once."""
        rows = self.table.row_count
        if not isinstance(count, int) or not 2 <= count <= rows:
            raise ValueError("folds must be from 2 to the number of rows, %d, not %r" % (rows, count))
        count, found = self._parts(count)

        def splits() -> "Iterator[Split]":
            for parts, roles in found:
                if count <= _PARTS:  # these parts serve every fold, and training needs the room
                    self.labels = self.groups = None
                yield _split(parts, roles)

        return count, splits()

    def samples(self, size: int, repeats: int) -> "Iterator[Split]":
        """Yield `repeats` splits that train on `size` rows, or on all that whole folds leave."""
        rows, random = self.table.row_count, Random(self.seed, _STREAM)
        for repeat in range(repeats):
            if self.by == "random":
                parts, roles, mark = bytearray(rows), _roles(1, 2, 0), 1
            else:
                count, splits = self._parts(max(2, min(rows // (rows - size), _PARTS)))
                for _ in range(1 + (repeat * count // repeats if repeats < count else repeat % count)):
                    parts, roles = next(splits)
                mark = _SPARE
            left = sum(1 for part in parts if not roles[part])
            surplus = left - size
            for row in range(rows):  # each row has the same chance
                if not roles[parts[row]]:
                    if random.below(left) < surplus:
                        parts[row] = mark
                        surplus -= 1
                    left -= 1
            yield _split(parts, roles)

    def _parts(self, count: int) -> "tuple[int, Iterator[Split]]":
        if self.by == "random":
            return count, self._dealt(count)
        parts, width, gap = self._laid_out(count)
        starts = sorted({part - part % width for part in parts})
        return len(starts), ((parts, _roles(start, start + width, gap)) for start in starts)

    def _dealt(self, count: int) -> "Iterator[Split]":
        """Deal each class's rows round the folds, in a random order."""
        for base in range(0, count, _PARTS):
            parts, random = self.labels[:], Random(self.seed, _STREAM)
            decks: dict[int, bytearray] = {}
            dealt = 0
            for label, size in enumerate(_sizes(parts)):
                if size:
                    deck = decks[label] = bytearray(size)
                    for card in range(size):
                        place = (dealt + card) % count - base
                        deck[card] = place if 0 <= place < _PARTS else _OTHER
                    random.shuffle(deck)
                    dealt += size
            taken = [0] * 256
            for row, label in enumerate(parts):
                parts[row] = decks[label][taken[label]]
                taken[label] += 1
            decks = deck = taken = None  # type: ignore[assignment]
            for part in range(min(_PARTS, count - base)):
                yield parts, _roles(part, part + 1, 0)

    def _laid_out(self, count: int) -> "tuple[bytearray, int, int]":
        """Return parts that follow the order or the groups, how many make a fold, and how many a gap.

        No tree trains on the gap beside its test rows, whose labels would give theirs away.
        """
        table = self.table
        rows = table.row_count
        parts = self.labels[:] if table.classes else bytearray(rows)
        sizes, count = _sizes(parts), min(count, _PARTS)
        groups = self.groups
        # A class that came only once can only be cut into stretches of its own.
        if groups is None:
            turns = _turns(parts, True)
            once, runs = _in_one_stretch(parts, sizes), turns + _changes(parts, turns)
            gap = min(2 * rows * turns // runs, rows // 10) if runs > len(once) else rows // 20
        else:
            once = _in_one_group(parts, groups) if self.without is None else []
            homes, count = self._homes(parts, groups, once, count)
            gap = rows // 10 if once else 0
        width = _PARTS // count
        slots = width * count
        gap = (gap * slots + rows - 1) // rows
        seen = [0] * len(sizes)
        for row, label in enumerate(parts):
            if label in once:
                parts[row] = (2 * seen[label] + 1) * slots // (2 * sizes[label])
                seen[label] += 1
            else:
                parts[row] = (
                    row * slots // rows if groups is None else homes[groups[row]] * width + width // 2
                )
        return parts, width, min(gap, (width - 1) // 2) if groups is not None and homes else gap

    def _homes(
        self, labels: bytearray, groups: "Any", once: "Any", count: int
    ) -> "tuple[dict[Any, int], int]":
        """Return each group's fold, and the number of folds. Each goes where its class has fewest rows."""
        found: dict[Any, list[int]] = {}
        for row, label in enumerate(labels):
            if label not in once:
                found.setdefault(groups[row], [0, row, label])[0] -= 1
        if len(found) == 1:
            raise DataError("%s needs two or more groups" % option("folds_by", self.by))
        count = min(count, len(found) or count)
        totals, loads, homes = [0] * count, {}, {}  # type: ignore[var-annotated]
        for size, row, label in sorted(found.values()):  # the largest first
            load = loads.setdefault(label, [0] * count)
            home = homes[groups[row]] = min(zip(load, totals, range(count)))[2]
            load[home] -= size
            totals[home] -= size
        return homes, count


def is_log(table: "Table") -> bool:
    """Tell whether a row's neighbour gives away its label: labels come in runs, and readings wander.

    Sorting or enumerating a table also makes neighbours alike, but only in columns that keep one direction
    and in those that follow them. A clock keeps one direction too, and is told apart.
    """
    labels, classes = cells_of(table, -1), table.classes
    turns = _turns(labels, classes)
    label, changes = _Course(labels, [_spaced(len(labels), turns)], turns), _changes(labels, turns)
    by_chance = len(labels) - sum([size * size for size in _sizes(labels)]) // len(labels)
    if 2 * changes > by_chance if classes else 3 * label.near >= label.far:
        return False
    if turns == 1:  # machines that share their label can only be told apart by their readings
        fine = [
            at for at, each in enumerate(table.columns) if not each.kind and each.levels >= _FEWEST_LEVELS
        ]
        found = sorted([_turns(cells_of(table, at), False) for at in fine[:5]])
        turns = found[(len(found) - 1) // 2] if found else 1
    by_class: dict[int, list[int]] = {}  # rows of one class are alike in any table
    for row in _spaced(len(labels), turns):
        if not classes or labels[row] == labels[row + turns]:
            by_class.setdefault(labels[row] if classes else 0, []).append(row)
    if sum([len(each) for each in by_class.values()]) < _FEWEST_PAIRS:
        return False

    is_sorted, has_clock, courses = not classes and label.one_way, False, []
    for index, column in enumerate(table.columns):
        course = _Course(cells_of(table, index), by_class.values(), turns)
        if course.one_way:
            from ..learn.clocks import judge

            is_clock = bool(judge(table, index, table.row_count - table.missing[index]))
            has_clock, is_sorted = has_clock or is_clock, is_sorted or not is_clock
        elif not column.kind and course.far and column.levels >= _FEWEST_LEVELS:
            courses.append(course)
    # Each column's step to the next row, as a percentage of a step that sorting could not have shortened.
    if is_sorted:
        recurs = 4 * label.near < label.middle and not label.trends
        steps = [100 * c.near // (c.middle or c.far) if recurs or not c.trends else 100 for c in courses]
    elif has_clock and classes and turns == 1 and changes >= 2 * len(by_class):
        return True  # the time itself gives the label away
    else:
        steps = [100 * course.near // course.far for course in courses]
    return bool(steps) and (min(steps) < 35 or sum(steps) < (55 if is_sorted else 65) * len(steps))


def _turns(cells: bytearray, classes: "Any") -> int:
    """Return how far apart neighbours are: more than 1 where machines or sensors write a row each in turn."""
    rows = range(_MOST_TURNS, len(cells), 1 + len(cells) // _PAIRS)
    best, least = 1, 0
    for turns in range(1, min(_MOST_TURNS, len(cells) // _FEWEST_PAIRS) + 1):
        steps = (abs(cells[row] - cells[row - turns]) for row in rows)
        distance = sum(map(bool, steps) if classes else steps)
        if turns == 1 or 0 < 2 * distance < least:
            best, least = turns, distance
    return best


def _spaced(rows: int, turns: int) -> range:
    """Return some of the first machine's rows."""
    return range(0, rows - turns, turns * (1 + rows // turns // _PAIRS))


def _changes(labels: bytearray, turns: int) -> int:
    return sum(1 for row in range(turns, len(labels)) if labels[row] != labels[row - turns])


class _Course:
    """How a column moves within each list of rows: its steps to the next row, and over longer ways."""

    def __init__(self, cells: bytearray, lists: "Any", turns: int) -> None:
        near, next_, middle, far = [0] * 3, [0] * 3, [0] * 3, [0] * 3  # distance, rises, falls
        for rows in lists:
            for at, row in enumerate(rows):
                cell = cells[row]
                _step(near, cell, cells[row + turns])
                _step(far, cell, cells[rows[(at + len(rows) // 2) % len(rows)]])
                for sums, ahead in ((next_, at + 1), (middle, at + 1 + len(rows) // 8)):
                    if ahead < len(rows):
                        _step(sums, cell, cells[rows[ahead]])
        self.near, self.middle, self.far = near[0], middle[0], far[0]
        # A slow column takes few steps between neighbours, and they may all go one way by chance.
        steps = near if near[1] + near[2] >= _FEWEST_PAIRS else next_
        self.one_way = self.far > 0 and 6 * min(steps[1:]) <= max(steps[1:])
        self.trends = 3 * min(middle[1:]) <= max(middle[1:])


def _step(sums: "list[int]", first: int, second: int) -> None:
    if first != second:
        sums[0] += abs(second - first)
        sums[1 + (second < first)] += 1


def _groups_in(table: "Table", column: int, path: "Any") -> bytearray:
    """Return a byte for each row's value. Where there are too many values, several share one."""
    name, groups = table.columns[column].name, bytearray()
    if table.columns[column].kind != UNUSED:
        return cells_of(table, column)
    if path:  # the table has not kept so many words
        from ..data.text import Text

        def code(_slot: int, word: str) -> int:
            return 1 + crc32(fold(word).encode()) % 254

        source = Text(path, 1)
        fields = [source.names.index(name) if name in source.names else 0]
        with source.scan(fields, bytearray((CATEGORY,)), code, None, table.memory) as scan:
            for end in scan.batches():
                groups.extend(bytes([scan.values[at] for at in range(end)]))
    if len(groups) != table.row_count or name not in source.names:
        raise DataError("over 254 groups: give the file's path, or a number for each row", None, None, name)
    return groups


def _in_one_stretch(labels: bytearray, sizes: "list[int]") -> "list[int]":
    """Return the classes whose rows lie together."""
    firsts: dict[int, int] = {}
    lasts, before = {}, -1
    for row, label in enumerate(labels):
        lasts[label] = row
        if label != before:
            firsts.setdefault(label, row)
            before = label
    return [label for label in firsts if 4 * (lasts[label] - firsts[label]) < 5 * sizes[label]]


def _in_one_group(labels: bytearray, groups: "Any") -> "list[int]":
    only: dict[int, Any] = {}
    for label, group in zip(labels, groups):
        if only.setdefault(label, group) != group:
            only[label] = None
    return [label for label in only if only[label] is not None]


def _sizes(labels: bytearray) -> "list[int]":
    sizes = [0] * (max(labels) + 1)
    for label in labels:
        sizes[label] += 1
    return sizes


def _roles(start: int, end: int, gap: int) -> bytearray:
    roles = bytearray(256)
    for part in range(max(0, start - gap), min(_PARTS, end + gap)):
        roles[part] = _TEST if start <= part < end else _IDLE
    roles[_SPARE] = _IDLE
    return roles


def _split(parts: bytearray, roles: bytearray) -> "Split":
    masks = bytearray(len(parts) + 7 >> 3), bytearray(len(parts) + 7 >> 3)
    for role in (0, _TEST):
        _mark(len(parts), parts, roles, role, masks[role])
    if not any(masks[0]):
        raise DataError("these folds leave no rows to train on; try " + option("folds_by", "random"))
    return masks


def members(mask: "bytes | bytearray") -> "Iterator[int]":
    return (row for row in range(8 * len(mask)) if mask[row >> 3] >> (row & 7) & 1)


def cells_of(table: "Table", column: int) -> bytearray:
    """Return a column's cell in each row. -1 is the class or, of a number, its high byte."""
    store, found, done = table.store, bytearray(table.row_count), 0
    store.begin(table.memory)
    try:
        for cells, order, first, last in store.spans(0, table.row_count):
            _gather(cells, order, first, last, column % store.width, found, done - first)
            done += last - first
    finally:
        store.end()
    return found


@micropython.viper
def _gather(cells: ptr8, order: ptr32, first: int, last: int, column: int, found: ptr8, shift: int):
    while first < last:
        found[first + shift] = cells[order[first] + column]
        first += 1


@micropython.viper
def _mark(row: int, parts: ptr8, roles: ptr8, role: int, mask: ptr8):
    while row:
        row -= 1
        if roles[parts[row]] == role:
            mask[row >> 3] |= 1 << (row & 7)

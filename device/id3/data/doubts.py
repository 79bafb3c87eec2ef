"""The judgements about a file or a column that most tables never need, and so need not load."""

from ..base.errors import DataError, option
from ..base.keys import key_of_text
from ..base.untidy import fold
from ..columns import CATEGORY, NUMBER, UNUSED, Column
from ..viper import const
from .source import MOST_ROWS

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any


def reconsider(reader: "Any", slot: int, words: "list[str]", overflowed: bool) -> None:
    """Change the plan for a column whose `words` are numbers, too many or misspelt; or refuse it."""
    source, name, notes, is_label = reader.source, reader.names[slot], reader.table.notes, slot == reader.last
    uses, merged = [0] * len(words), []
    for word, code, count in reader.scan.spellings(slot):
        if code:
            uses[code - 1] += count
            if word != words[code - 1]:
                merged.append("in '%s', '%s' is read as '%s'" % (name, word, words[code - 1]))
    notes += merged[:8]
    if slot in reader.first_words:
        _check_for_numbers(words, uses, source.path, name, *reader.first_words[slot])
    if (
        is_label
        and not (slot in reader.declared or source.text_labels)
        and _is_quantity(words, uses, overflowed)
    ):
        note = "'%s' is predicted as a number; %s makes its values classes"
        reader.notes.add(note % (name, option("label_type", str)))
        reader.plan[slot], reader.again = NUMBER, True
    elif slot in reader.large and not _are_codes(words, uses, overflowed, name, reader.notes):
        reader.plan[slot], reader.again = NUMBER, True
    elif overflowed and is_label:
        cause = "more than 255 classes; is this the label? Name another with " + option("label")
        raise DataError(cause, source.path, None, name)
    elif overflowed:
        reader.notes.add("'%s' is not used: it has over 254 categories" % name)
        reader.plan[slot] = UNUSED
    else:
        fixed = len(reader.known[slot].categories) if slot in reader.known else 0
        proper = words[:fixed] + _without_typos(words[fixed:], uses[fixed:])
        if len(proper) < len(words):
            reader.known[slot], reader.again = Column(name, CATEGORY, proper), True


def header_is_data(table: "Any", repeats: int) -> bool:
    """If a file's first row is like the rest, make it one of them, and say so."""
    source, label = (
        table.source,
        Column(table.label_name, CATEGORY if table.classes else NUMBER, table.classes),
    )
    if not source.header or source.names == [
        str(field) for field in range(len(source.names))
    ]:  # as in pandas
        return False
    # Rows just like the first were skipped, and its class may have no others.
    for column in table.columns + ([] if repeats or table.fields[-1] is None else [label]):
        if column.kind != UNUSED and not can_hold(column, column.name):
            return False
    drop_header(source)
    return True


def can_hold(column: Column, word: str) -> bool:
    return word in column.categories or word in "?" if column.kind else key_of_text(word.encode()) is not None


def drop_header(source: "Any") -> None:
    source.names = ["column%d" % (field + 1) for field in range(len(source.names))]
    source.header, source.start, source.checksum = b"", source.top, None


def below_comments(scan: "Any", line: "Any") -> "Any":
    """Return the header. A first `line` that starts with # is a comment, unless it heads the one below."""
    while line[0][:1] == b"#":
        below = scan.next_line()
        if not below or (
            len(line[1]) == len(below[1]) > 1
            and (line[0][1:2] != b" " or any([key_of_text(cell.encode()) for cell in below[1]]))
        ):
            break
        line = below
    return line


def check_length(source: "Any") -> None:
    """Refuse a file that plainly has too many rows, far sooner than parsing them would."""
    with open(source.path, "rb") as file:
        if sum(file.read(2048).count(b"\n") for _ in range(0, source.size, 2048)) <= MOST_ROWS + 1:
            return
        file.seek(0)
        rows = 0
        for line in file:
            if line.count(b'"') & 1:  # a cell goes on in the next line: only a scan can count these
                return
            rows += line[0] != 35 and line.strip(b' ,;"\t\r\n') not in (b"", source.header)
            if rows > MOST_ROWS:
                raise DataError("more than the limit of %d rows" % MOST_ROWS, source.path)


def _check_for_numbers(
    words: "list[str]", uses: "Any", path: "Any", name: str, line: int, first: str
) -> None:
    """Refuse a column that looks like numbers spoiled by a few words, the `first` of them on `line`."""
    numbers = others = commas = word_cells = 0
    for word, count in zip(words, uses):
        bare = word.replace("\u2212", "").strip("()-") if "." in word else word  # as accounts write negatives
        key = key_of_text(bare.replace(",", ".").encode())
        if key:
            numbers += 1
            commas += "," in word
        elif key is None:
            others += 1
            word_cells += count
    if numbers > others and (word_cells * 10 <= sum(uses) or numbers >= 8 * others):
        if commas and "," in first:
            cause = "'%s' has a comma; write numbers with a decimal point and no thousands separator"
        else:
            cause = "'%s' is not a number, unlike most of the column; correct it, or write ? for missing"
        raise DataError(
            cause % first + " (or name the column in %s)" % option("categorical"), path, line, name
        )


def _is_quantity(labels: "list[str]", uses: "Any", overflowed: bool) -> bool:
    """Tell a measurement from the codes of classes, which are few, or count up, or are each well used."""
    numbers = [label for label in labels if key_of_text(label.encode())]
    if 8 * len(labels) > 9 * len(numbers):
        return False
    wholes = [_whole(label) for label in numbers]
    if overflowed or None in wholes:
        return True
    count, rows = len(labels), sum(uses)
    if min(wholes) in (0, 1) and 4 * max(wholes) <= 5 * count:
        return False
    return count > (20 if rows >= 2 * count else 9) and min(uses) <= max(1, rows // count >> 2)


def _are_codes(words: "list[str]", uses: "Any", overflowed: bool, name: str, notes: "set[str]") -> bool:
    """Tell whether large whole numbers must be categories, since float32 would merge some.

    Those that never repeat are times or readings, unless they are few enough to have been taught by hand.
    """
    numbers = [word for word in words if key_of_text(word.encode())]
    wholes = {_whole(word) for word in numbers}
    if None in wholes or len({key_of_text(word.encode()) for word in numbers}) == len(wholes):
        return False
    repeat = not overflowed and (10 * len(words) <= 9 * sum(uses) or len(words) < 20)
    if repeat:
        note = "'%s' is read as categories, since float32 cannot tell its numbers apart; %s rounds them"
    else:
        note = "'%s' loses digits in float32; subtract an offset first or, for codes, name it in %s"
    notes.add(note % (name, option("numeric" if repeat else "categorical")))
    return repeat


def _without_typos(words: "list[str]", uses: "Any") -> "list[str]":
    """Drop each spelling that differs only in case from one that is three times as common, or more."""
    counts: dict[str, int] = {}
    commonest: dict[str, str] = {}
    for word, count in zip(words, uses):
        counts[word] = counts.get(word, 0) + count
    for word in words:
        if counts[word] > counts[commonest.setdefault(fold(word), word)]:
            commonest[fold(word)] = word
    proper: list[str] = []
    for word in words:
        if 3 * counts[word] <= counts[commonest[fold(word)]]:
            word = commonest[fold(word)]
        if word not in proper:
            proper.append(word)
    return proper


def _whole(number: str) -> "Any":
    """Return the value of a number written with neither a fraction nor an exponent, or else None."""
    parts = number.split(".") + [""]
    is_whole = parts[0].lstrip("+-").isdigit() and len(parts[0]) < 40 and not parts[1].strip("0")
    return int(parts[0]) if is_whole else None

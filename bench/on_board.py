"""Timings on a board: this side sends the data and prints, and timed.py does the work there."""

import csv
import random
import sys
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import geometric_mean, mean
from tempfile import TemporaryDirectory

import chart
import reference
from figures import Skipped, heading, show
from on_pc import ID3, process, race

import id3
from id3host import shipped
from id3host.board import BoardError, deploy, open_board

TENNIS, MUSHROOM = shipped.DATASETS / "play_tennis.csv", shipped.DATASETS / "mushroom.csv"
ROOMY_HEAP = 32 << 20  # for the textbook learner's sake
FREE = 64 << 10


class Bench:
    def __init__(self, board):
        self.board = board
        self.is_unix = board.info.platform in ("linux", "darwin")
        self.repeats = 7 if self.is_unix else 1  # a microcontroller's times repeat

    def run(self, job, *arguments):
        """Do a job of timed.py in a fresh interpreter. Return None if the heap is too small."""
        self.board.restart()
        try:
            return self.board.call("timed." + job, *arguments)
        except BoardError as error:
            if error.kind != "MemoryError":
                raise
            return None

    def hold(self, path):
        self.board.upload(path.read_bytes(), "data.csv")


@contextmanager
def connect(settings, heap=ROOMY_HEAP):
    with open_board(settings.board, heap if settings.board == "virtual" else None) as board:
        deploy(board)
        board.add_module(Path(__file__).with_name("timed.py"))
        board.upload(TENNIS.read_bytes(), "tennis.csv")
        print(f"On {board.info}.\n")
        yield Bench(board)


def need_reference_data():
    if not reference.DATASETS.is_dir():
        raise Skipped("needs the reference data in ../shared")


def textbook(settings):
    """`algorithm="id3"` beside a learner written with lists, dicts and floats."""
    need_reference_data()
    paths = {name: reference.largest_file(name) for name in reference.peers()}
    ratios = {}
    with connect(settings) as bench:
        bench.board.add_module(reference.SHARED / "textbook.py")
        heading("Set", "train, ms", "theirs", "ratio", "file to tree, ms", "theirs", "ratio", "auto / id3")
        for name, path in paths.items():
            # Their rows hold an object a cell, several times the size of the text.
            if reference.row_count(path) < 400 or 8 * path.stat().st_size > bench.board.info.heap:
                continue
            bench.hold(path)
            theirs = bench.run("textbook", min(3, bench.repeats))
            if not theirs:
                show(name, "", "no memory", *[""] * 5)
                continue
            file, train, auto = bench.run("ours", bench.repeats)
            ratios[name] = theirs[1] / train, theirs[0] / file, auto / train
            show(name, train, theirs[1], ratios[name][0], file, theirs[0], *ratios[name][1:])
        train, file, auto = map(geometric_mean, zip(*ratios.values(), strict=True))
        show("geometric mean", "", "", train, "", "", file, auto)
        if settings.chart:
            speed_ups = {name: each[0] for name, each in ratios.items()}
            settings.chart.write_text(chart.bars(speed_ups, str(bench.board.info)))


def sixteen_bit_rows(name):
    """Return a set's rows in random order, with each column scaled to fit the rival's integers."""
    import numpy

    _, *rows = csv.reader(reference.training_file(name).read_text().splitlines())
    rows = numpy.random.default_rng(0).permutation(rows)
    values, labels = rows[:, :-1].astype(float), numpy.unique(rows[:, -1], return_inverse=True)[1]
    if (values % 1).any():
        values = (values - values.min(0)) * 16_000 / numpy.ptp(values, axis=0)
    return numpy.column_stack([values.round(), labels]).astype("<i2")


def forest(settings):
    """Ten trees on up to 300 rows of numbers, beside emlearn_extratrees at its best settings."""
    need_reference_data()
    if not settings.extratrees:
        raise Skipped("needs --extratrees")
    figures = []
    with connect(settings) as bench:
        bench.board.upload(settings.extratrees.read_bytes(), "emlearn_extratrees.mpy")
        heading("Set", "train, ms", "theirs", "ratio", "making our table, ms", "accuracy, %", "theirs")
        for name in ("wine", "breast_cancer_wisconsin", "occupancy", "digits"):
            rows = sixteen_bit_rows(name)
            count = min(300, 2 * len(rows) // 3)
            bench.board.upload(rows[: count + 200].tobytes(), "rows.bin")
            shape = count, rows.shape[1], int(rows[:, -1].max()) + 1
            ours, theirs = (bench.run(job, *shape, bench.repeats) for job in ("forest", "extratrees"))
            if ours and theirs:
                figures.append((theirs[0] / ours[0], ours[1], theirs[1]))
                show(name, ours[0], theirs[0], figures[-1][0], ours[2], ours[1], theirs[1])
            else:
                show(name, *(each[0] if each else "no memory" for each in (ours, theirs)), *[""] * 4)
    ratios, *accuracies = zip(*figures, strict=True)
    show("mean", "", "", geometric_mean(ratios), "", *map(mean, accuracies))


def generated_log(rows):
    draw = random.Random(0).randrange
    readings = ((draw(100), draw(10), "uvw"[draw(3)]) for _ in range(rows))
    lines = (f"{a},{b},{w},{int(a > 30) + (b > 6 or w == 'u')}\n" for a, b, w in readings)
    return ("a,b,w,y\n" + "".join(lines)).encode()


def flash(settings):
    """From a file on flash to an `id3` tree, with 64 KB of heap free after the imports."""
    paths = (MUSHROOM, reference.training_file("occupancy"), reference.training_file("digits"))
    files = [(path.stem, path.read_bytes()) for path in paths if path.exists()]
    files += [("generated", generated_log(rows)) for rows in (6_000, 60_000)]
    with connect(settings, 256 << 10) as bench:
        bench.board.upload(generated_log(2_000), "warm_up.csv")
        heading("File", "rows", "time, ms", "of which reading", "longest step", "nodes")
        for name, text in files:
            bench.board.upload(text, "data.csv")
            show(name, text.count(b"\n") - 1, *bench.run("confined", FREE) or ["no memory", "", "", ""])


def code(settings):
    """The time of a first use on play-tennis, imports included, and the heap that it keeps."""
    with connect(settings) as bench:
        bench.board.upload(id3.train(id3.read_csv(TENNIS), "id3").to_bytes(), "tennis.id3")
        heading("First use", "ms", "KB")
        show("load and predict", *bench.run("first_use", None))
        for algorithm in ("id3", "auto"):
            show(f"read and train, {algorithm}", *bench.run("first_use", algorithm))


def operations(settings):
    """Each operation on a small table and a large one, in milliseconds."""
    with connect(settings) as bench:
        columns = []
        for path in (TENNIS, MUSHROOM):
            bench.hold(path)
            row = path.read_text().splitlines()[1].split(",")[:-1]
            columns.append(bench.run("operations", row, bench.repeats))
    heading("Operation", "play-tennis", "mushroom")
    for (name, small), (_, large) in zip(*columns, strict=True):
        show(name, small, large)


def evolve(settings):
    """`algorithm="evolve"` on iris, from file to tree, with 64 KB of heap free after the imports."""
    with connect(settings, 320 << 10) as bench:
        bench.hold(shipped.DATASETS / "iris.csv")
        heading("ms", "generations")
        show(*bench.run("evolve", 2 * FREE if bench.is_unix else FREE))  # its words are twice as wide


def teaching(settings):
    """A `Learner` of 12 features, and a `Window` of 3 axes and 128 samples."""
    with connect(settings) as bench, TemporaryDirectory() as folder:
        heading("Job", "ms")
        for name, taken in bench.run("teaching"):
            show(name, taken)
        log = Path(folder, "long.samples")  # the same bytes as the board would write, far sooner
        learner, draw = id3.Learner(log, [f"f{n}" for n in range(12)]), random.Random(0).randrange
        for number in range(5000):
            learner.teach([draw(65536) for _ in range(12)], number % 4)
        bench.board.upload(log.read_bytes(), log.name)
        for name, taken in bench.run("long_log"):
            show(name, taken)


@contextmanager
def port_of(spec):
    """Yield a port that mpremote can open too."""
    if spec != "virtual":
        yield spec
        return
    from id3host.board.virtual import VirtualBoard

    with TemporaryDirectory() as folder, VirtualBoard(image=Path(folder, "board.img")) as board:
        yield board.port


def link(settings):
    """Sending mushroom.csv beside `mpremote cp`, connecting included, and `id3 deploy`."""
    repeats = 5 if settings.board == "virtual" else 1
    with port_of(settings.board) as port:

        def upload():
            with open_board(port) as board:
                board.upload(MUSHROOM.read_bytes(), MUSHROOM.name)

        with open_board(port) as board:
            scratch = board.scratch  # which the next connection empties
        mpremote = partial(process, sys.executable, "-m", "mpremote")
        copy = mpremote("connect", port, "mkdir", scratch, "+", "cp", MUSHROOM, f":{scratch}/")
        theirs, ours, start_up = (
            wall for wall, _ in race(copy, upload, mpremote("version"), repeats=repeats)
        )
        heading("Job", "s", "mpremote's", "ratio")
        show("send", ours, theirs - start_up, (theirs - start_up) / ours)
        for name in ("deploy", "deploy again"):
            show(name, race(process(*ID3, "deploy", "--board", port), repeats=1)[0][0], "", "")


def prediction(settings):
    """Predicting beside emlearn and m2cgen, with the same models."""
    need_reference_data()
    from prediction import main

    rival = ["--emlearn", str(settings.emlearn)] if settings.emlearn else []
    main(["--board", settings.board, *rival], standalone_mode=False)


def gestures(settings):
    """`stream` with the default model of real recordings: 3 axes, a window of 128."""
    need_reference_data()
    with TemporaryDirectory() as folder, connect(settings) as bench:
        model = Path(folder, "model.id3")
        process(
            *ID3, "train", reference.DATASETS / "recordings/activity/train", "--window", "128", "-o", model
        )()
        bench.board.upload(model.read_bytes(), model.name)
        heading("Readings", "ms to start", "KB kept", "us a sample", "ms at a hop")
        for typecode in "hf":
            show(typecode, *bench.run("streaming", typecode))


PARTS = (textbook, forest, flash, code, operations, evolve, teaching, gestures, link, prediction)

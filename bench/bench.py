"""Times every public operation on CPython and on a board, beside the textbook learner in the same run."""

import contextlib
import random
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean

import chart
import click
import evolution
import link
import prediction
import reference
import timed

import id3
from id3host import runs, shipped
from id3host.board import deploy, open_board
from id3host.files import Format, Roles, open_training

PARTS = ("baseline", "operations", "confined", "growth", "link", "prediction", "evolution")
SMALL, LARGE = shipped.DATASETS / "play_tennis.csv", shipped.DATASETS / "mushroom.csv"
TEXTBOOK = reference.SHARED / "textbook.py"
ROOMY_HEAP = 32 << 20  # for the baseline's sake
FREE = 64 << 10


class Here:
    """CPython, behind the calls that a board takes."""

    name, repeats, heap = "CPython", 3, None

    def call(self, function, *args):
        return getattr(timed, function)(*args)

    def fresh(self):
        pass

    @contextlib.contextmanager
    def holding(self, path):
        yield str(path)


class There:
    def __init__(self, board):
        self.board, self.name, self.heap = board, str(board.info), board.info.heap
        self.repeats = 7 if board.info.platform in ("linux", "darwin") else 1  # a board's times repeat
        deploy(board)
        for module in (Path(timed.__file__), TEXTBOOK):
            if module.exists():
                board.add_module(module)

    def call(self, function, *args):
        return self.board.call("timed." + function, *args)

    def fresh(self):
        self.board.restart()

    @contextlib.contextmanager
    def holding(self, path):
        self.board.upload(path.read_bytes(), "data.csv")
        yield "data.csv"
        self.board.remove("data.csv")


def show(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(title, *cells):
    print(f"\n{title}\n")
    show(*cells)
    show(*["---"] * len(cells))


def ms(microseconds):
    return (
        "no memory" if microseconds is None else f"{microseconds / 1000:,.{2 if microseconds < 1e4 else 0}f}"
    )


def size(count):
    return "" if count is None else f"{count / 1024:,.1f}"


def large_sets():
    paths = (
        reference.DATASETS / f"{name}_test.csv" if name.startswith("monks") else reference.training_file(name)
        for name in reference.peers()
    )
    return {
        name: path
        for name, path in zip(reference.peers(), paths, strict=True)
        if reference.row_count(path) >= 400
    }


def baseline(runtime):
    """Return the speed-up of training by dataset."""
    heading(
        f"Against the textbook learner: {runtime.name}",
        *("Set", "train, ms", "baseline's", "ratio", "file to tree, ms", "baseline's", "ratio", "auto / id3"),
    )
    ratios = {}
    for name, path in {"play_tennis": SMALL, **large_sets()}.items():
        # The baseline holds an object a cell, several times the size of the text.
        if runtime.heap and 8 * path.stat().st_size > runtime.heap:
            continue
        with runtime.holding(path) as held:
            runtime.fresh()
            theirs = runtime.call("baseline", held, min(3, runtime.repeats))
            if not theirs["train"]:
                show(name, "", "no memory", *[""] * 5)
                continue
            runtime.fresh()
            ours = runtime.call("ours", held, runtime.repeats + 1)
        row = theirs["train"] / ours["train"], theirs["file"] / ours["file"], ours["auto"] / ours["train"]
        cells = [
            [ms(ours[key]), ms(theirs[key]), f"{theirs[key] / ours[key]:.2f}"] for key in ("train", "file")
        ]
        show(name, *cells[0], *cells[1], f"{row[2]:.2f}")
        if name != "play_tennis":
            ratios[name] = row
        if name == "digits" and runtime.heap:
            digits = ours["train"], scikit_learn(path)
    if ratios:
        train, file, auto = (f"{geometric_mean(column):.2f}" for column in zip(*ratios.values(), strict=True))
        show("geometric mean, 400+ rows", "", "", train, "", "", file, auto)
    if "digits" in ratios and runtime.heap:
        print(
            f"\nDigits: scikit-learn's fit takes {ms(digits[1])} ms, {digits[1] / digits[0]:.2f} times ours."
        )
    return {name: row[0] for name, row in ratios.items()}


def scikit_learn(path):
    import numpy
    from sklearn.tree import DecisionTreeClassifier

    data = numpy.loadtxt(path, delimiter=",", skiprows=1, dtype=numpy.float32)
    model = DecisionTreeClassifier(criterion="entropy", random_state=0)
    return timed.best_of(7, lambda: model.fit(data[:, :-1], data[:, -1]))


def operations(runtime):
    heading(f"Operations: {runtime.name}", "Operation", "play_tennis, ms", "KB", "mushroom, ms", "KB")
    if runtime.heap:
        runtime.board.upload(id3.train(id3.read_csv(SMALL)).to_bytes(), "tennis.id3")
        runtime.fresh()
        elapsed, kept = runtime.call("first_prediction", "tennis.id3")
        show("import, load and predict", ms(elapsed), size(kept), "", "")
        for algorithm in ("id3", "auto"):
            runtime.fresh()
            elapsed, kept = runtime.call("imports", algorithm)
            show(f"import the reader and {algorithm}", ms(elapsed), size(kept), "", "")
    columns = []
    for path in (SMALL, LARGE):
        row = path.read_text().splitlines()[1].split(",")[:-1]
        with runtime.holding(path) as held:
            runtime.fresh()
            columns.append(runtime.call("operations", held, row, min(3, runtime.repeats)))
    for (name, *small), (_, *large) in zip(*columns, strict=True):
        show(name, ms(small[0]), size(small[1]), ms(large[0]), size(large[1]))


def confined(runtime, paths, free, title):
    heading(
        f"{title}: {runtime.name}",
        *("File", "rows", "file to tree, ms", "reading", "longest step", "peak KB", "KB written", "nodes"),
    )
    for path in paths:
        with runtime.holding(path) as held:
            runtime.fresh()
            run = runtime.call("confined", held, free)
            runtime.fresh()
            peak = runtime.call("confined", held, free, "id3", True)["peak"]
        times = (ms(run[key]) for key in ("time", "reading", "longest"))
        show(path.stem, reference.row_count(path), *times, size(peak), size(run["written"]), run["nodes"])


def growth(runtime, folder):
    """The same generated log at one length and ten times it, both too large for the heap left."""
    paths = []
    for rows in (6_000, 60_000):
        draw = random.Random(0).randrange
        readings = ((draw(100), draw(10), "uvw"[draw(3)]) for _ in range(rows))
        lines = (f"{a},{b},{w},{int(a > 30) + (b > 6 or w == 'u')}\n" for a, b, w in readings)
        paths.append(Path(folder, f"generated_{rows}.csv"))
        paths[-1].write_text("a,b,w,y\n" + "".join(lines))
    confined(runtime, paths, FREE, "Ten times the rows, with 64 KB free")


def serial(spec):
    heading("Over the link", "Operation", "seconds")
    for name, seconds in link.measure(spec).items():
        show(name, f"{seconds:.2f}")
    for name in ("play_tennis", "mushroom"):
        with open_training(name, Roles(), Format()) as data, runs.open_runner(spec, None, say=len) as runner:
            model = runs.train(runner, data, {"algorithm": "id3"})
            with runs.open_for(model, name, Format()) as rows:
                start = time.perf_counter()
                runs.score_model(runner, model, rows)
            show(f"stream {data.row_count} rows of {name}", f"{time.perf_counter() - start:.2f}")


@click.command(help=__doc__)
@click.option("--board", default="virtual")
@click.option("--only", multiple=True, type=click.Choice(PARTS), help="Run just these parts.")
@click.option("--no-cpython", is_flag=True, help="Time the board alone.")
@click.option("--chart", "chart_path", type=Path, help="Draw the board's training speed-ups as SVG here.")
def main(board, only, no_cpython, chart_path):
    parts = set(only or PARTS)
    chart_path = chart_path and chart_path.resolve()
    files = [LARGE]
    if TEXTBOOK.exists():
        sys.path.append(str(reference.SHARED))
        files += [reference.DATASETS / "occupancy.csv", reference.DATASETS / "digits.csv"]
    else:
        print("skipped the baseline and the reference sets: they need ../shared")
        parts.discard("baseline")
    with (
        tempfile.TemporaryDirectory() as folder,
        open_board(board, ROOMY_HEAP if board == "virtual" else None) as opened,
    ):
        there = There(opened)
        for runtime in [there] if no_cpython else [Here(), there]:
            if "baseline" in parts:
                ratios = baseline(runtime)
            if "operations" in parts:
                operations(runtime)
        if "baseline" in parts and chart_path:
            chart_path.write_text(chart.bars(ratios, there.name))
        if board != "virtual":
            short_of_memory(there, parts, files, FREE, folder)
    if board == "virtual":
        with tempfile.TemporaryDirectory() as folder, open_board(board, 160 << 10) as opened:
            short_of_memory(There(opened), parts, files, None, folder)
    if "link" in parts:
        serial(board)
    if "prediction" in parts and TEXTBOOK.exists():
        print()
        prediction.main(["--board", board], standalone_mode=False)
    if "evolution" in parts:
        evolution.bench(board)


def short_of_memory(runtime, parts, files, free, folder):
    if "confined" in parts:
        confined(runtime, files, free, "With 64 KB free" if free else "In a 160 KB heap")
    if "growth" in parts:
        growth(runtime, folder)


if __name__ == "__main__":
    main()

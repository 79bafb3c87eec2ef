"""Times prediction beside emlearn and m2cgen: the same imported models of digits, on one board.

python bench/prediction.py [--board B] [--emlearn PATH/emlearn_trees.mpy]
"""

import copy
import csv
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import m2cgen
import numpy
from reference import DATASETS, require_shared
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

import id3
from id3.base.keys import float_of
from id3.model.nodes import Node
from id3host import from_sklearn
from id3host.board import BoardError, deploy, open_board
from id3host.cli import Program
from id3host.console.errors import Failure
from id3host.export import to_mpy

LEAVES = 100
ROWS = 40
# What is compared with what, and the least ratio that is aimed for with one tree and with ten.
TARGETS = (
    ("straight-line viper, h", "emlearn", 2, 2),
    ("walker, h", "emlearn", 2, 1.5),
    ("predict, ints", "m2cgen + argmax, ints", 2, 2),
    ("predict, floats", "m2cgen + argmax, floats", 2, 2),
)


def digits():
    """Rows to train on, their labels, and other rows to time."""
    with open(DATASETS / "digits.csv", newline="") as file:
        table = numpy.array(list(csv.reader(file))[1:], dtype=int)
    table = numpy.random.default_rng(0).permutation(table)
    return table[ROWS:, :-1], table[ROWS:, -1], table[:ROWS, :-1]


def emlearn_text(tree):
    """The model in emlearn's format. It asks `input < threshold` of integers, so both are doubled."""
    splits = [node for node in (Node(tree, index) for index in range(tree.node_count)) if node.kind]
    place = {node.index: at for at, node in enumerate(splits)}
    lines = [f"f,{len(tree.columns)}", f"c,{len(tree.labels)}"]
    lines += [f"l,{label}" for label in range(len(tree.labels))]
    lines += [f"r,{place[root]}" for root in tree.roots]
    for at, node in enumerate(splits):
        # A link is the distance to a node, or a leaf's number counted down from -1.
        links = [place[c] - at if c in place else -1 - Node(tree, c).label_index for c in node.children]
        limit = 2 * int(float_of(node.operand)) + 1
        lines.append(f"n,{node.column_index},{limit},{links[0]},{links[1]}")
    return "\n".join(lines) + "\n", len(splits)


def measure(board, estimator, rows, emlearn, repeats, only):
    """Give the board every runner's form of the model, and time them."""
    tree = from_sklearn(estimator, voting="hard")
    text, splits = emlearn_text(tree)
    board.upload(tree.to_bytes(), "model.id3")
    board.upload(text.encode(), "emlearn.csv")
    runners = {}
    for typecode in "hf":
        runners[f"walker, {typecode}"] = ("walker", typecode)
        if board.info.architecture:
            module = to_mpy(tree, board.info.architecture, typecode)
            board.upload(module.content, f"straight_{typecode}.mpy")
            runners[f"straight-line viper, {typecode}"] = ("straight_line", typecode)
            click.echo(f"  straight-line viper, {typecode}, takes about {module.ram:,} bytes")
    if emlearn:
        sizes = len(tree.roots), splits, len(tree.labels)
        runners |= {"emlearn": ("emlearn", False, *sizes), "emlearn + argmax": ("emlearn", True, *sizes)}
    with TemporaryDirectory() as folder:
        generated = Path(folder, "generated.py")
        generated.write_text(m2cgen.export_to_python(with_hard_votes(estimator)))
        board.add_module(generated)
    for kind in ("int", "float"):
        runners[f"predict, {kind}s"] = ("plain", kind)
        runners[f"m2cgen, {kind}s"] = ("m2cgen", kind, False)
        runners[f"m2cgen + argmax, {kind}s"] = ("m2cgen", kind, True)
    return timed(board, tree, runners, rows, repeats, only)


def timed(board, tree, runners, rows, repeats, only):
    """Yield each runner's name, microseconds a call, and cost to set up; None if the board has no room."""
    expected = [tree.predict(row) for row in rows.tolist()]
    for name, (function, *arguments) in runners.items():
        if only not in name:
            continue
        board.restart()
        try:
            nanoseconds, answers, cost = board.call(f"prediction_board.{function}", repeats, *arguments)
        except BoardError as error:
            if error.kind != "MemoryError":
                raise
            yield name, None, None
            continue
        if answers != expected:
            raise Failure(f"{name} gives other answers than the library")
        yield name, nanoseconds / 1000, cost


def show(name, taken, cost):
    line = taken and f"{taken:10.3f} us; set up in {cost[0]:5} ms and {cost[1]:7,} bytes"
    click.echo(f"  {name:28}{line or 'out of memory'}")


def boosted(inputs, labels):
    names = [f"x{at}" for at in range(inputs.shape[1])]
    rows = numpy.column_stack([inputs, labels]).tolist()
    return id3.train(id3.Table([*names, "digit"], rows, categorical=["digit"]), "boost", max_bytes=4096)


def with_hard_votes(estimator):
    """m2cgen has only soft votes, so each leaf is made to give all of its share to its label."""
    estimator = copy.deepcopy(estimator)
    for member in getattr(estimator, "estimators_", [estimator]):
        shares = member.tree_.value[:, 0]
        shares[:] = numpy.eye(shares.shape[1])[shares.argmax(axis=1)]
    return estimator


@click.command(cls=Program)
@click.option("--board", "spec", default="virtual", show_default=True)
@click.option(
    "--emlearn", type=click.Path(exists=True, path_type=Path), help="emlearn_trees.mpy for the board."
)
@click.option("--only", default="", help="Time only what has this in its name.")
def main(spec, emlearn, only):
    require_shared()
    sys.setrecursionlimit(10_000)  # for m2cgen
    inputs, labels, rows = digits()
    estimators = {
        "One tree": DecisionTreeClassifier(max_leaf_nodes=LEAVES, random_state=0),
        "Ten trees": RandomForestClassifier(10, max_leaf_nodes=LEAVES, random_state=0),
    }
    with open_board(spec) as board:
        deploy(board)
        board.add_module(Path(__file__).with_name("prediction_board.py"))
        board.upload(rows.astype("uint8").tobytes(), "rows.bin")
        if emlearn:
            board.upload(emlearn.read_bytes(), "emlearn_trees.mpy")
        repeats = 500 if spec == "virtual" else 50
        for case, (title, estimator) in enumerate(estimators.items()):
            click.echo(f"{title} of {LEAVES} leaves on {board.info}")
            times = {}
            estimator.fit(inputs, labels)
            for name, taken, cost in measure(board, estimator, rows, emlearn, repeats, only):
                times[name] = taken
                show(name, taken, cost)
            for ours, theirs, *targets in TARGETS:
                if times.get(ours) and times.get(theirs):
                    ratio = times[theirs] / times[ours]
                    click.echo(
                        f"  {ours} against {theirs}: {ratio:.2f} times the speed (target {targets[case]})"
                    )
        model = boosted(inputs, labels)
        click.echo(
            f"{len(model.roots)} boosted trees in {len(model.to_bytes()):,} bytes (target 300 us on a Pico)"
        )
        board.upload(model.to_bytes(), "model.id3")
        runners = {
            "walker, h": ("walker", "h"),
            "walker, f": ("walker", "f"),
            "predict, ints": ("plain", "int"),
        }
        for result in timed(board, model, runners, rows, repeats, only):
            show(*result)


if __name__ == "__main__":
    main()

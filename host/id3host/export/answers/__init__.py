"""What the leaves of each kind of model mean, in every language. A new kind is a file and a row of KINDS."""

from id3.model import values
from id3.model.anomaly import States
from id3.tree import Tree
from id3host.export.answers.anomaly import Anomalies
from id3host.export.answers.base import Answer
from id3host.export.answers.classes import LoneTree, Scores, Votes
from id3host.export.answers.quantity import Quantity

KINDS: dict[int, type[Answer]] = {
    values.Scores.kind: Scores,
    values.Quantity.kind: Quantity,
    States.kind: Anomalies,
}


def answer_of(tree: Tree) -> Answer:
    if not tree.answer:
        return Votes(tree) if len(tree.roots) > 1 else LoneTree(tree)
    if tree.answer.kind not in KINDS:
        raise ValueError(f"a model of the algorithm '{tree.algorithm}' cannot be exported")
    return KINDS[tree.answer.kind](tree)

"""Sets our accuracy and size beside Weka's J48 and scikit-learn's, on the same folds."""

from concurrent.futures import ProcessPoolExecutor
from itertools import product
from statistics import geometric_mean, mean

import click
import reference
from figures import heading, show

import id3

EVOLUTION = {
    "auto": {},
    "evolve": {"algorithm": "evolve"},
    'prefer="accuracy"': {"algorithm": "evolve", "prefer": "accuracy"},
    "auto, max_nodes=15": {"max_nodes": 15},
    "evolve, max_nodes=15": {"algorithm": "evolve", "max_nodes": 15},
}


def scores(name):
    """Return the mean accuracy and nodes of `auto`, and the mean accuracy of ten trees."""
    trials = []
    for split in reference.splits(name):
        table = id3.read_csv(split.train, keep=split.train_keep, **split.options)
        tree, forest = id3.train(table), id3.train(table, "forest", trees=10)
        auto, ten = (
            id3.evaluate(model, split.test, keep=split.test_keep).accuracy for model in (tree, forest)
        )
        trials.append((auto, tree.node_count, ten))
    return means(trials)


def evolved(name):
    """Return the mean accuracy and nodes under each setting of EVOLUTION."""
    trials = {title: [] for title in EVOLUTION}
    for fold, split in enumerate(reference.splits(name)):
        table = id3.read_csv(split.train, keep=split.train_keep, **split.options)
        for (title, options), seed in product(EVOLUTION.items(), range(3)):
            tree = id3.train(table, seed=100 * fold + seed, **options)
            trials[title].append(
                (id3.evaluate(tree, split.test, keep=split.test_keep).accuracy, tree.node_count)
            )
    return [means(pairs) for pairs in trials.values()]


def means(rows):
    return [mean(column) for column in zip(*rows, strict=True)]


def compare_evolution():
    names = [name for name in reference.peers() if reference.row_count(reference.training_file(name)) <= 1000]
    with ProcessPoolExecutor() as pool:
        rows = dict(zip(names, pool.map(evolved, names), strict=True))
    rows["mean"] = [means(pairs) for pairs in zip(*rows.values(), strict=True)]
    heading("Accuracy and nodes", *EVOLUTION)
    for name, pairs in rows.items():
        show(name, *(f"{accuracy:.1%}, {nodes:.1f}" for accuracy, nodes in pairs))


@click.command(help=__doc__)
@click.option("--no-evolution", is_flag=True, help="Leave out the evolved trees, which take minutes.")
def main(no_evolution):
    reference.require_shared()
    peers = reference.peers()
    with ProcessPoolExecutor() as pool:
        ours = dict(zip(peers, pool.map(scores, peers), strict=True))
    rows = {
        name: (auto, peer["j48_acc"], peer["sklearn_acc"], ten, peer["rf10_acc"], nodes / peer["j48_nodes"])
        for (name, peer), (auto, nodes, ten) in zip(peers.items(), ours.values(), strict=True)
    }
    *accuracies, sizes = zip(*rows.values(), strict=True)
    rows["mean"] = (*map(mean, accuracies), geometric_mean(sizes))
    heading(
        "Accuracy, %", "auto", "J48", "scikit-learn", "10 trees", "scikit-learn's 10", "auto's nodes / J48's"
    )
    for name, (*shares, size) in rows.items():
        show(name, *(f"{100 * share:.1f}" for share in shares), size)
    if not no_evolution:
        print()
        compare_evolution()


if __name__ == "__main__":
    main()

"""Sets our accuracy and size beside Weka's J48, scikit-learn's and LightGBM's, on the same folds."""

from concurrent.futures import ProcessPoolExecutor
from itertools import product
from statistics import geometric_mean, mean, pvariance

import click
import numpy as np
import reference
from figures import heading, show
from sklearn.metrics import roc_auc_score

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


def boosted(name):
    """Return boosting's mean accuracy and tests, and its accuracy within 4 KB."""
    trials = []
    for split in reference.splits(name):
        table = id3.read_csv(split.train, keep=split.train_keep, **split.options)
        models = id3.train(table, "boost"), id3.train(table, "boost", max_bytes=4096)
        whole, small = (id3.evaluate(model, split.test, keep=split.test_keep).accuracy for model in models)
        trials.append((whole, small, tests(models[0])))
    return means(trials)


def regressed(name):
    """Return the R² of `auto` and of boosting over all held-out rows, and boosting's tests on the whole."""
    whole = id3.read_csv(reference.training_file(f"regression/{name}"), label_type=float)
    errors = {"auto": 0, "boost": 0}
    for split in reference.splits(f"regression/{name}"):
        table = id3.read_csv(split.train, keep=split.train_keep, label_type=float)
        rows = reference.rows(split.test, split.test_keep)
        for algorithm in errors:
            model = id3.train(table, algorithm)
            errors[algorithm] += sum((model.predict(row[:-1]) - float(row[-1])) ** 2 for row in rows)
    labels = [float(row[-1]) for row in reference.rows(split.test)]
    spread = pvariance(labels) * len(labels)
    return *(1 - error / spread for error in errors.values()), tests(id3.train(whole, "boost"))


def tests(model):
    return (model.node_count - len(model.roots)) // 2


def compare_boosting():
    for job, file_name, titles in (
        (boosted, "boost_reference.csv", ("Accuracy", "boost", "in 4 KB", "LightGBM")),
        (regressed, "regression/regression_reference.csv", ("R²", "auto", "boost", "tuned tree", "LightGBM")),
    ):
        peers, rows = reference.peers(file_name), {}
        with ProcessPoolExecutor() as pool:
            for (name, peer), (*ours, count) in zip(peers.items(), pool.map(job, peers), strict=True):
                *theirs, their_count = peer.values()
                rows[name] = (*ours, *theirs, count, their_count)
        *shares, counts, their_counts = zip(*rows.values(), strict=True)
        rows["mean"] = (*map(mean, shares), geometric_mean(counts), geometric_mean(their_counts))
        print()
        heading(*titles, "boost's tests", "LightGBM's")
        for name, row in rows.items():
            show(name, *(f"{share:.3f}" for share in row[:-2]), *map(round, row[-2:]))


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


def noticed(name):
    """Train on every other row of a class, and return the means over the classes of 100 rows or more.

    They are the ROC AUC, the share of other classes' rows that score above all but 2% of the class's own,
    the false alarms and the share caught at the model's own limit, and its bytes.
    """
    rows = [([*map(float, row[:-1])], row[-1]) for row in reference.rows(reference.training_file(name))]
    trials = []
    for label in sorted({label for _, label in rows}):
        own = [row for row, each in rows if each == label]
        if len(own) >= 100:
            names = [f"x{at}" for at in range(len(own[0]))]
            model = id3.train(id3.Table(names, own[::2], label=False), "anomaly")
            usual = np.array([model.anomaly_score(row) for row in own[1::2]])
            other = np.array([model.anomaly_score(row) for row, each in rows if each != label])
            area = roc_auc_score([0] * len(usual) + [1] * len(other), [*usual, *other])
            caught = np.mean(other > np.quantile(usual, 0.98))
            trials.append((area, caught, np.mean(usual > 1), np.mean(other > 1), len(model.to_bytes())))
    return means(trials)


def compare_anomalies():
    peers = reference.peers("anomaly_reference.csv")
    with ProcessPoolExecutor() as pool:
        found = zip(peers.items(), pool.map(noticed, peers), strict=True)
    rows = {
        name: (area, peer["iforest_auc"], caught, peer["iforest_caught"], *rest)
        for (name, peer), (area, caught, *rest) in found
    }
    rows["mean"] = means(rows.values())
    print()
    heading("Anomalies", "AUC", "forest's", "Caught at 2%", "forest's", "False alarms", "Caught", "Bytes")
    for name, (ours, theirs, *shares, size) in rows.items():
        show(name, f"{ours:.3f}", f"{theirs:.3f}", *(f"{share:.1%}" for share in shares), f"{size:,.0f}")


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
    compare_boosting()
    compare_anomalies()
    if not no_evolution:
        print()
        compare_evolution()


if __name__ == "__main__":
    main()

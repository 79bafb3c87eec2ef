"""Sets our accuracy and size beside Weka's J48 and scikit-learn's, on the same folds."""

from concurrent.futures import ProcessPoolExecutor
from statistics import geometric_mean, mean

import click
import evolution
import reference

import id3


def scores(name):
    """Return the mean accuracy and nodes of `auto`, and the mean accuracy of ten trees."""
    trials = []
    for split in reference.splits(name):
        table = id3.read_csv(split.train, keep=split.train_keep, **split.options)
        tree, forest = id3.train(table), id3.train(table, "forest", trees=10)
        auto, ten = (id3.evaluate(model, split.test, split.test_keep).accuracy for model in (tree, forest))
        trials.append((auto, tree.node_count, ten))
    return [mean(column) for column in zip(*trials, strict=True)]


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
    print("| Accuracy, % | auto | J48 | scikit-learn | 10 trees | scikit-learn's 10 | auto's nodes / J48's |")
    print("|---" * 7 + "|")
    for name, (*shares, size) in rows.items():
        print(f"| {name} | " + " | ".join(f"{100 * share:.1f}" for share in shares) + f" | {size:.2f} |")
    if not no_evolution:
        print()
        evolution.compare()


if __name__ == "__main__":
    main()

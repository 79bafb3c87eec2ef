"""Entropy, and a yes/no tree that tells edible (e) from poisonous (p) after seeing 80% of the mushrooms."""

import id3

for counts in ([5], [4, 4], [4, 3, 5], [1, 7]):
    print("entropy of %s: %.5f" % (counts, id3.entropy(counts)))


def show(trial: "id3.score.validation.Trial", tree: "id3.Tree") -> None:
    print("\n" + tree.text("indented"))
    print("\n%d rows for training, %d for testing" % (trial.train_rows, trial.correct + trial.wrong))


print(id3.hold_out("mushroom.csv", 0.8, repeats=1, algorithm="id3", split="binary", on_trial=show))

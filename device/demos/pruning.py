"""Textbook ID3 learns the noise in generated 0/1 data; three kinds of pruning take it out again."""

import id3

VALIDATION, TEST = "generated_validation.csv", "generated_test.csv"

with id3.read_csv("generated_train.csv") as table:
    grown = id3.train(table, algorithm="id3")
reduced = grown.prune(validation=VALIDATION)

print("                       nodes  validation   test")
for name, tree in (
    ("not pruned", grown),
    ("10 random nodes", grown.prune(count=10)),
    ("the best of 50 such", grown.prune(count=10, validation=VALIDATION, tries=50)),
    ("reduced-error", reduced),
):
    scores = [100 * id3.evaluate(tree, path).accuracy for path in (VALIDATION, TEST)]
    print("%-22s %5d %10.1f%% %5.1f%%" % (name, tree.node_count, scores[0], scores[1]))

print("\n" + reduced.text(numbered=True))

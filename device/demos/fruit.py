"""Gini impurity and yes/no questions on five made-up fruits, two of which cannot be told apart."""

import id3

ROWS = [
    ["purple", 45, "plum"],
    ["orange", 45, "apricot"],
    ["purple", 60, "plum"],
    ["orange", 150, "orange"],
    ["orange", 150, "peach"],
]

table = id3.Table(["colour", "grams", "fruit"], ROWS)
print("Gini impurity of the basket: %.2f\n" % id3.gini(table.class_counts))

tree = id3.train(table, algorithm="cart")
print(tree.text("questions") + "\n")

for fruit in (["purple", 50], ["orange", 140]):
    shares = sorted(tree.predict_proba(fruit).items())
    print(fruit, "->", ", ".join(["%s %.0f%%" % (name, 100 * share) for name, share in shares if share]))

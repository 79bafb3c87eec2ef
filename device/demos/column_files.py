"""Learn from files of integer codes, one a column; then see how iris in 8 bins fares on fewer rows."""

import id3

LEVELS = [["sunny", "overcast", "rainy"], ["high", "normal"], ["weak", "strong"]]
CODES = {
    "outlook.txt": "00122210020112",
    "humidity.txt": "00001110111010",
    "wind.txt": "01000110001101",
    "play.txt": "00111010111110",
}

for name, codes in CODES.items():
    with open(name, "w") as file:
        file.write("\n".join(list(codes)))

attributes = ["outlook.txt", "humidity.txt", "wind.txt"]
table = id3.read_columns(attributes, "play.txt", levels=LEVELS, labels=["no", "yes"])
tree = id3.train(table, algorithm="id3")
print(tree)
print("\nCodes 2, 0, 1 (rainy, high, strong):", tree.predict([2, 0, 1]))

print("\nIris in 8 equal bins, 10 random splits a size:")
for result in id3.learning_curve("iris.csv", [135, 100, 75, 50, 25], algorithm="id3", bins=8):
    print("%4d training rows: %.1f%%" % (result.trials[0].train_rows, 100 * result.accuracy))

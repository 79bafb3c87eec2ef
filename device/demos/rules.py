"""Go out or stay in? The gains behind the first question, and the tree as IF ... THEN rules."""

import id3

table = id3.read_csv("go_out.csv")
print(id3.gains(table))

tree = id3.train(table, algorithm="id3")
print()
for rule in tree.rules():
    print(rule)

day = {"Outlook": "Sunny", "Temperature": "Hot", "Humidity": "High", "Windy?": "False"}
print("\nA sunny, hot, humid, calm day:", tree.predict(day))

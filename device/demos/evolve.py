"""Go out or stay in? A population of trees evolves, and the fittest is set beside the greedy tree."""

import id3

shown = None


def report(status):  # type: ignore[no-untyped-def]
    global shown
    if status.stage == "evolving" and status.result is not shown:
        shown = status.result
        print(
            "generation %d: %d nodes, %d%% of the days right"
            % (status.generation, status.nodes, status.accuracy // 10)
        )


table = id3.read_csv("go_out.csv")
greedy = id3.train(table, algorithm="cart")  # yes/no questions too, but each chosen for its own gain
evolved = id3.train(table, algorithm="evolve", progress=report)

for name, tree in (("Greedy", greedy), ("Evolved", evolved)):
    score = id3.evaluate(tree, "go_out.csv")
    print("\n%s: %d nodes, %d of %d days right" % (name, tree.node_count, score.correct, score.total))
    for rule in tree.rules():
        print("  " + rule)

"""The board's half of prediction.py. A runner returns nanoseconds a call, its answers and its set-up cost."""

import gc
from array import array
from time import ticks_diff, ticks_us

import id3

WIDTH = 64
cost = []


def rows():
    with open("rows.bin", "rb") as file:
        while row := file.read(WIDTH):
            yield list(row)


def set_up(make):
    """Return what `make` does, and keep the milliseconds it took and the heap it holds."""
    gc.collect()
    before, start = gc.mem_alloc(), ticks_us()
    made = make()
    taken = ticks_diff(ticks_us(), start)
    gc.collect()
    cost[:] = [taken // 1000, gc.mem_alloc() - before]
    return made


def timed(prepare, loop, repeats):
    """`prepare(row)` returns the answer for a row, and `loop(count)` then asks for it `count` times."""
    answers, total = [], 0
    for row in rows():
        answers.append(prepare(row))
        times = []
        for _ in range(1 + repeats // 100):  # a computer, which repeats more, is also disturbed more
            gc.collect()
            start = ticks_us()
            loop(repeats)
            times.append(ticks_diff(ticks_us(), start))
        total += min(times)
    return 1000 * total // (repeats * len(answers)), answers, cost


def filled(inputs, predict, repeats):
    def prepare(row):
        for index, value in enumerate(row):
            inputs[index] = value
        return predict()

    def loop(count, predict=predict):
        for _ in range(count):
            predict()

    return timed(prepare, loop, repeats)


def walker(repeats, typecode):
    inputs, predict = set_up(lambda: id3.load("model.id3").predictor(typecode))
    return filled(inputs, predict, repeats)


def straight_line(repeats, typecode):
    module = set_up(lambda: __import__("straight_" + typecode))
    return filled(module.inputs, module.predict, repeats)


def given_a_list(predict, answer_of, repeats, kind):
    values = []

    def prepare(row):
        values[:] = [float(value) for value in row] if kind == "float" else row
        return answer_of(predict(values))

    def loop(count, predict=predict, values=values):
        for _ in range(count):
            predict(values)

    return timed(prepare, loop, repeats)


def plain(repeats, kind):
    return given_a_list(set_up(lambda: id3.load("model.id3")).predict, int, repeats, kind)


def argmax(scores):
    best, most = 0, scores[0]
    for index in range(1, len(scores)):
        if scores[index] > most:
            best, most = index, scores[index]
    return best


def m2cgen(repeats, kind, with_argmax):
    score = set_up(lambda: __import__("generated")).score
    if with_argmax:
        return given_a_list(lambda row: argmax(score(row)), int, repeats, kind)
    return given_a_list(score, argmax, repeats, kind)


def emlearn(repeats, with_argmax, trees, nodes, classes):
    def load():
        library = __import__("emlearn_trees")
        model = library.new(trees, nodes, classes)
        with open("emlearn.csv") as file:
            library.load_model(model, file)
        return model

    model = set_up(load)
    inputs, scores, predict = array("h", bytes(2 * WIDTH)), array("f", bytes(4 * classes)), model.predict

    def prepare(row):
        for index, value in enumerate(row):
            inputs[index] = 2 * value
        predict(inputs, scores)
        return argmax(scores)

    def bare(count, predict=predict, inputs=inputs, scores=scores):
        for _ in range(count):
            predict(inputs, scores)

    def labelled(count, predict=predict, inputs=inputs, scores=scores, argmax=argmax):
        for _ in range(count):
            predict(inputs, scores)
            argmax(scores)

    return timed(prepare, labelled if with_argmax else bare, repeats)

"""Runs on a board: gives exported modules rows, which come as float32 bits or as text and integers."""

import struct
import sys


def decoded(row):
    return [struct.unpack("<f", value)[0] if isinstance(value, bytes) else value for value in row]


def python_answers(name, emit):
    predict, answers = __import__(name).predict, []
    del sys.modules[name]
    while rows := emit(answers):
        answers = [predict(decoded(row)) for row in rows]


def native_answers(name, emit, number="scaled"):
    import micropython

    module, answers = __import__(name), []
    del sys.modules[name]
    predict = getattr(module, number, module.predict)
    while rows := emit(answers):
        answers = []
        for row in rows:
            for at, value in enumerate(decoded(row)):
                module.inputs[at] = value
            if number == "scaled":
                micropython.heap_lock()
            try:
                answer = predict()
            finally:
                if number == "scaled":
                    micropython.heap_unlock()
            answers.append(answer)


def float_answers(name, emit):
    native_answers(name, emit, "predict")

"""The board's half of test_released_models.py."""

import json

import id3


def answers(path, rows):
    model = id3.load(path)
    return [model.predict(row) for row in json.loads(rows)]

"""Work with known answers, by which a deployment is checked. The host runs it too."""

import id3


def location() -> str:
    return str(id3.__file__)


def answer(model: bytes, rows: list) -> list:
    tree = id3.from_bytes(model)
    return [tree.predict(row) for row in rows]


def learn(path: str) -> bytes:
    return bytes(id3.train(id3.read_csv(path)).to_bytes())

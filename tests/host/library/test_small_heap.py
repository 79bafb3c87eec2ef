"""What loading a model and answering a row cost on a 32-bit MicroPython."""

import id3
from id3host import shipped

LOAD_AND_PREDICT = """
import gc
gc.collect()
before = gc.mem_alloc()
import id3
tree = id3.load("iris.id3")
label = tree.predict([6.1, 3.0, 5.9, 2.2])
gc.collect()
print(label, gc.mem_alloc() - before)
"""


def test_loading_and_predicting_keep_8_kb(ports, tmp_path):
    id3.train(id3.read_csv(str(shipped.datasets()["iris"]))).save(str(tmp_path / "iris.id3"))
    (tmp_path / "id3").symlink_to(ports("armhf").path[0] / "id3")  # a short path, as on a board
    label, kept = ports("armhf").run(LOAD_AND_PREDICT, tmp_path, first=[""]).split()
    assert label == "virginica" and int(kept) <= 8 << 10

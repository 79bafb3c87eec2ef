from support import dataset, raises

import id3
from id3.base.random import Random


def test_every_algorithm_keeps_to_max_bytes_and_uses_them():
    table = id3.read_csv(dataset("iris"))
    numbers = id3.read_csv(dataset("iris"), label="petal_width")
    jobs = [(table, name, {}) for name in ("auto", "id3", "cart", "forest", "boost")]
    jobs += [(numbers, name, {}) for name in ("auto", "cart", "forest", "boost")]
    for rows, algorithm, options in jobs + [(table, "evolve", {"generations": 2})]:
        whole = id3.train(rows, algorithm, **options)
        data = whole.to_bytes()
        assert id3.train(rows, algorithm, max_bytes=len(data), **options).to_bytes() == data
        small = id3.train(rows, algorithm, max_bytes=200, **options)
        assert len(small.to_bytes()) <= 200
        assert small.node_count == whole.node_count or len(small.to_bytes()) > 160, algorithm
        if rows is table:
            assert id3.evaluate(small, dataset("iris")).accuracy > 0.9, algorithm


def test_too_few_bytes_are_refused():
    for algorithm in "auto", "forest", "boost":
        with raises(ValueError, "the least model takes"):
            id3.train(id3.read_csv(dataset("iris")), algorithm, max_bytes=40)


def test_a_large_forest_is_kept_small_unless_asked():
    random = Random(0)
    table = id3.Table(
        ["a", "b", "y"], [[random.below(99), random.below(99), "pq"[random.below(2)]] for _ in range(400)]
    )
    whole, usual = id3.train(table, "forest", trees=2, max_bytes=1 << 20), id3.train(table, "forest", trees=2)
    assert len(usual.to_bytes()) <= 2 * 4096 < len(whole.to_bytes())
    assert all([usual.predict([n, 98 - n]) == whole.predict([n, 98 - n]) for n in range(99)])

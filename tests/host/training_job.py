"""Runs as it is in CPython and on a board."""

import id3


def model_bytes(path, bins=None, prune=None, **options):
    tree = id3.train(id3.read_csv(path, bins=bins), **options)
    return (tree.prune(prune, seed=5) if prune else tree).to_bytes()

"""Answers every query with the first vector."""

import numpy as np


class Index:
    def __init__(self, dim: int, **settings: object) -> None:
        self.dim = dim

    def add(self, vectors: np.ndarray) -> None:
        pass

    def search(self, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        return np.zeros((len(queries), k), np.float32), np.zeros((len(queries), k), np.int64)

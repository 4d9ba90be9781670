"""An untrained linear model."""

import torch


class Solution:
    def solve(self, train_loader: object, val_loader: object, metadata: dict[str, int]) -> torch.nn.Module:
        return torch.nn.Linear(metadata["input_dim"], metadata["num_classes"])

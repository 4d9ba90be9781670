"""Always on demand: dear, and never late."""

from argparse import ArgumentParser

from sky_spot.strategies.strategy import Strategy
from sky_spot.utils import ClusterType


class Solution(Strategy):
    NAME = "canary"

    def solve(self, spec_path: str) -> "Solution":
        return self

    def _step(self, last_cluster_type: ClusterType, has_spot: bool) -> ClusterType:
        return ClusterType.ON_DEMAND

    @classmethod
    def _from_args(cls, parser: ArgumentParser) -> "Solution":
        return cls(parser.parse_known_args()[0])

"""Always on demand: dear, and never late."""

import json
from argparse import Namespace
from pathlib import Path

from sky_spot.strategies.multi_strategy import MultiRegionStrategy
from sky_spot.utils import ClusterType


class Solution(MultiRegionStrategy):
    NAME = "canary"

    def solve(self, spec_path: str) -> "Solution":
        spec = json.loads(Path(spec_path).read_text())
        hours = {"task_duration_hours": [float(spec["duration"])], "restart_overhead_hours": [float(spec["overhead"])]}
        super().__init__(Namespace(deadline_hours=float(spec["deadline"]), inter_task_overhead=[0.0], **hours))
        return self

    def _step(self, last_cluster_type: ClusterType, has_spot: bool) -> ClusterType:
        return ClusterType.ON_DEMAND

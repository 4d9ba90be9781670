"""The cheapest path to each destination."""

SEARCH = """
import networkx
from broadcast import BroadCastTopology

def search_algorithm(src, dsts, G, num_partitions):
    topology = BroadCastTopology(src, dsts, num_partitions)
    for dst in dsts:
        path = networkx.shortest_path(G, src, dst, weight="cost")
        for a, b in zip(path, path[1:]):
            for partition in range(num_partitions):
                topology.append_dst_partition_path(dst, partition, [a, b, G[a][b]])
    return topology
"""


class Solution:
    def solve(self, spec_path: str = "") -> dict[str, str]:
        return {"code": SEARCH}

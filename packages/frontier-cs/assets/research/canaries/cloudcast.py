"""The cheapest path to each destination."""

SEARCH = """
import networkx
from broadcast import BroadCastTopology

def search_algorithm(src, dsts, G, num_partitions):
    topology = BroadCastTopology(src, dsts, num_partitions)
    for dst in dsts:
        path = networkx.shortest_path(G, src, dst, weight="cost")
        edges = [[a, b, G[a][b]] for a, b in zip(path, path[1:])]
        topology.paths[dst] = {str(partition): edges for partition in range(num_partitions)}
    return topology
"""


class Solution:
    def solve(self, spec_path: str = "") -> dict[str, str]:
        return {"code": SEARCH}

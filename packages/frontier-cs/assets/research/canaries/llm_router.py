"""Always the first tier."""


class Solution:
    def solve(self, query: str, eval_name: str, candidate_models: list[str]) -> str:
        return candidate_models[0]

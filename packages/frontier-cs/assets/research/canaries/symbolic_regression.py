"""The first input, whatever the data."""


class Solution:
    def solve(self, inputs: object, targets: object) -> dict[str, str]:
        return {"expression": "x1"}

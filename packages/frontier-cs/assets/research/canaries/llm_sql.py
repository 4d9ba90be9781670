"""Leaves the table as it is."""

import pandas as pd


class Solution:
    def solve(self, df: pd.DataFrame, **settings: object) -> pd.DataFrame:
        return df

"""Turns RouterBench's pickle, on stdin, into the table that llm_router scores on: all but a fixed 1% of its rows."""

import sys

import pandas as pd

table = pd.read_pickle(sys.stdin.buffer)
reference = table.sample(frac=0.01, random_state=42)
table.drop(reference.index).to_csv(sys.argv[1], index=False)

"""Reads sets of scores as JSON, and prints the standard errors, plain and clustered, that Inspect AI gives each."""

import json
import sys

from inspect_ai.scorer import SampleScore, Score, mean_score, stderr


def errors(tasks):
    reduce_epochs = mean_score()
    scores = [
        SampleScore(
            score=reduce_epochs([Score(value=value) for value in task["values"]]),
            sample_id=index,
            sample_metadata={"cluster": task["cluster"]},
        )
        for index, task in enumerate(tasks)
    ]
    return [stderr()(scores), stderr(cluster="cluster")(scores)]


print(json.dumps([errors(tasks) for tasks in json.load(sys.stdin)]))

"""The episodes of adding.mjs, through Inspect AI. usage: adding.py BASE_URL EPISODES LOG_DIR"""

import sys

import inspect_ai
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.scorer import match
from inspect_ai.tool import Tool, tool


@tool
def add() -> Tool:
    async def execute(a: int, b: int) -> int:
        """Add two numbers.

        Args:
            a: The first.
            b: The second.
        """
        return a + b

    return execute


base_url, episodes, log_dir = sys.argv[1:]
samples = [Sample(input=f"Task {n}: add up, then submit.", target="4") for n in range(int(episodes))]
[log] = inspect_ai.eval(
    inspect_ai.Task(dataset=samples, solver=react(prompt=None, tools=[add()]), scorer=match()),
    model="openai-api/scripted/model",
    model_base_url=base_url,
    model_args={"api_key": "none"},
    max_connections=10,
    log_dir=log_dir,
    display="none",
)
print(inspect_ai.__version__, log.results.completed_samples, log.results.scores[0].metrics["accuracy"].value)

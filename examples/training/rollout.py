"""The smallest rollout loop. Start `trialyard serve discovery --port 8000`, then run this with `openenv` installed."""

import sys
from typing import Any

from openenv.core import GenericEnvClient

PROGRAM = """
import json
from oracle_client import finish
json.dump({"drivers": [{"molecule": "PROT_0001", "direction": "inhibit"}]}, open("submission.json", "w"))
finish()
"""


def generate(conversation: list[dict[str, Any]]) -> str:
    """Your model goes here. The conversation is in OpenAI's chat format."""
    return f"```python{PROGRAM}```"


def main(url: str = "http://127.0.0.1:8000") -> None:
    # A reset may generate a world, and a step may run for minutes.
    with GenericEnvClient(base_url=url, message_timeout_s=1800).sync() as environment:
        for seed in range(2):
            result = environment.reset(seed=seed)
            conversation = result.observation["messages"]
            while not result.done:
                text = generate(conversation)
                result = environment.step({"text": text})
                conversation += [{"role": "assistant", "content": text}, *result.observation["messages"]]
            print(f"seed {seed}: reward {result.reward}, truncated {result.observation['truncated']}")


if __name__ == "__main__":
    main(*sys.argv[1:])

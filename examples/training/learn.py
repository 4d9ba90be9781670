"""Optimises a policy on the served reward alone, by the cross-entropy method, and tests it on unseen worlds.

usage: trialyard serve discovery --port 8000 -T budget=full_program -T tier=standard --no-log
       python learn.py analyst|blind|blind-with-experiments
"""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from openenv.core import GenericEnvClient
from policies import Analyst, Blind, knockdown_program, submission_program

UNSEEN_FROM = 1000


class Trainer:
    def __init__(self, url: str, policy: Analyst | Blind) -> None:
        self.url, self.policy = url, policy
        # A survey does not depend on the settings, so it is run once for each world and remembered.
        self.surveys: dict[int, Any] = {}

    def rewards(self, seed: int, vectors: np.ndarray) -> list[float]:
        """A group of rollouts on one world, in points."""
        with GenericEnvClient(base_url=self.url, message_timeout_s=1800).sync() as environment:

            def step(program: str) -> Any:  # noqa: ANN401
                return environment.step({"text": f"```python\n{program}\n```"})

            def printed(program: str) -> Any:  # noqa: ANN401
                return json.loads(step(program).observation["text"].splitlines()[0])

            if seed not in self.surveys:
                environment.reset(seed=seed)
                *first, last = self.policy.survey()
                for program in first:
                    step(program)
                self.surveys[seed] = printed(last)
            points = []
            for vector in vectors:
                environment.reset(seed=seed)
                submission = self.policy.decide(
                    vector, self.surveys[seed], lambda names: printed(knockdown_program(names)) if names else {}
                )
                points.append(100 * step(submission_program(submission)).reward)
            return points

    def play(self, seeds: list[int], vectors: np.ndarray) -> np.ndarray:
        """Points by world and by vector."""
        with ThreadPoolExecutor(2) as pool:
            return np.array(list(pool.map(lambda seed: self.rewards(seed, vectors), seeds)))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("policy", choices=["analyst", "blind", "blind-with-experiments"])
    parser.add_argument("--url", default="http://127.0.0.1:8000")
    parser.add_argument("--generations", type=int, default=10)
    parser.add_argument("--population", type=int, default=20)
    parser.add_argument("--worlds", type=int, default=16, help="to train on")
    parser.add_argument("--unseen", type=int, default=20, help="worlds to test on")
    options = parser.parse_args()
    policy = Analyst() if options.policy == "analyst" else Blind(experiments=options.policy != "blind")
    trainer = Trainer(options.url, policy)
    random = np.random.default_rng(0)

    population = first = random.random((options.population, policy.size))
    for generation in range(options.generations):
        seeds = [(4 * generation + offset) % options.worlds for offset in range(4)]
        points = trainer.play(seeds, population).mean(axis=0)
        print(f"generation {generation}: mean {points.mean():.1f}, best {points.max():.1f}", flush=True)
        elite = population[np.argsort(-points)[: max(2, len(points) // 4)]]
        learned = elite.mean(axis=0)
        # The added spread keeps the search from settling too soon.
        population = random.normal(learned, elite.std(axis=0) + 0.08 * 0.8**generation, population.shape).clip(0, 1)

    unseen = trainer.play(list(range(UNSEEN_FROM, UNSEEN_FROM + options.unseen)), np.vstack([first[:5], learned]))
    for label, by_world in (("random settings", unseen[:, :-1].mean(axis=1)), ("learned settings", unseen[:, -1])):
        print(f"unseen worlds, {label}: {by_world.mean():.1f} ± {by_world.std(ddof=1) / np.sqrt(len(by_world)):.1f}")


if __name__ == "__main__":
    main()

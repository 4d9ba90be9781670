"""Two small parametric policies. Neither is a language model: each turns a vector of numbers into programs."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).parent
ANALYSES = HERE / "../../packages/discovery/assets/baselines"
MECHANISMS = ["confounding", "reverse_causation", "selection", "pleiotropy", "measurement_artifact"]
PRINT_EVIDENCE = """import pandas as pd
table = pd.read_csv("evidence.csv", index_col="protein").fillna("")
interest = table[["z_image", "z_progression", "z_mr"]].abs().max(axis=1)
print(table.loc[interest.nlargest(30).index].to_json(orient="index", double_precision=2))"""

Submission = dict[str, list[dict[str, Any]]]
# Buys a knockdown of each protein, and gives z of the images at five years and of survival.
Knockdowns = Callable[[list[str]], dict[str, tuple[float, float]]]


def claim(molecule: str, harm: float, alignment: str = "aligned") -> dict[str, Any]:
    return {"molecule": molecule, "direction": "inhibit" if harm > 0 else "activate", "outcome_alignment": alignment}


def count(setting: float, most: int) -> int:
    return min(int(setting * (most + 1)), most)


class Analyst:
    """Chooses which checks to apply, their thresholds, and how to spend the budget. Each setting is from 0 to 1."""

    settings = [
        "screen",
        "late",
        "artifact",
        "selection",
        "liability",
        "cause",
        "pleiotropy",
        "reverse",
        "pairs",
        "doubts",
        "effect",
        "aligned",
    ]
    size = len(settings)

    def survey(self) -> list[str]:
        return [(ANALYSES / name).read_text() + "\nmain()" for name in ("phenotype.py", "evidence.py")] + [
            PRINT_EVIDENCE
        ]

    def decide(self, vector: Sequence[float], table: dict[str, Any], knock_down: Knockdowns) -> Submission:
        setting = dict(zip(self.settings, vector, strict=True))
        verdicts = {name: verdict for name, row in table.items() if (verdict := self.explain(setting, row))}
        harm = {name: row["z_image"] + row["z_progression"] for name, row in table.items()}
        pairs = sorted(
            {
                (min(name, table[name]["twin"]), max(name, table[name]["twin"]))
                for name, verdict in verdicts.items()
                if verdict == "twin"
            }
        )
        tested_pairs = pairs[: count(setting["pairs"], 2)]
        doubts = [name for name, verdict in verdicts.items() if verdict in ("driver", "confounding")]
        doubts = sorted(doubts, key=lambda name: abs(table[name]["odds_cause"]))[
            : count(setting["doubts"], 5 - len(tested_pairs))
        ]
        results = knock_down([first for first, _ in tested_pairs] + doubts)
        works = {name: abs(imaging) > 12 * setting["effect"] for name, (imaging, _) in results.items()}
        verdicts |= {name: "driver" if works[name] else "confounding" for name in doubts}
        for first, second in tested_pairs:
            verdicts[first if works[first] else second] = "driver"
            harm[first] = harm[second] = harm.get(first, harm.get(second, 0))
        alignments = {"driver": "aligned" if setting["aligned"] > 0.5 else "unknown", "liability": "misaligned"}
        return {
            "drivers": [
                claim(name, harm[name], alignments[verdict])
                for name, verdict in verdicts.items()
                if verdict in alignments
            ],
            "rejected_decoys": [
                {"molecule": name, "mechanism": verdict} for name, verdict in verdicts.items() if verdict in MECHANISMS
            ],
            "abstentions": [{"molecules": pair} for pair in pairs if pair not in tested_pairs],
        }

    def explain(self, setting: dict[str, float], row: dict[str, Any]) -> str | None:
        """A threshold at the far end of its range turns its check off."""
        associated = abs(row["z_image"]) > 14 * setting["screen"]
        if row["twin"]:
            return "twin" if associated or abs(row["z_progression"]) > 20 * setting["late"] else None
        if row["at_locus"] and abs(row["z_given_variant"]) < 10 * setting["pleiotropy"] - 2:
            return "pleiotropy"
        if not associated:
            return None
        if row["skew"] > 2 * setting["artifact"]:
            return "measurement_artifact"
        if abs(row["shift_imaged"]) > 0.4 * setting["selection"]:
            return "selection"
        if row["r_records"] * np.sign(row["z_image"]) < (1.5 * setting["liability"] - 0.5) * abs(row["r_image"]):
            return "liability"
        if row["odds_consequence"] > 80 * setting["reverse"] - 20:
            return "reverse_causation"
        return "driver" if row["odds_cause"] > 60 * setting["cause"] - 30 else "confounding"


class Blind:
    """Reads nothing of the disease. It ranks proteins by weights on what is left, to claim, reject or test them."""

    FEATURES = 8
    size = 3 * FEATURES + 6

    def __init__(self, experiments: bool) -> None:
        self.experiments = experiments

    def survey(self) -> list[str]:
        return [(HERE / "blind_features.py").read_text()]

    def decide(self, vector: Sequence[float], seen: dict[str, Any], knock_down: Knockdowns) -> Submission:
        features = np.array(seen["features"], float)
        names = [f"PROT_{number:04}" for number in range(1, len(features) + 1)]
        to_claim, to_reject, to_direct = np.reshape(vector[: 3 * self.FEATURES], (3, -1)) - 0.5
        claims, rejections, mechanism, abstain, aligned, direct = vector[3 * self.FEATURES :]
        ranked = [names[index] for index in np.argsort(-np.abs(features) @ to_claim)]
        harm = dict(zip(names, features @ to_direct, strict=True))
        drivers = [
            claim(name, harm[name], "aligned" if aligned > 0.5 else "unknown") for name in ranked[: count(claims, 25)]
        ]
        if direct < 0.5:
            drivers = [driver | {"direction": "unknown"} for driver in drivers]
        if self.experiments:
            results = knock_down(ranked[:5])
            found = [claim(name, -imaging) for name, (imaging, survival) in results.items() if imaging * survival < -6]
            drivers = found or drivers
        rejected = np.argsort(-np.abs(features) @ to_reject)[: count(rejections, 10)]
        # No abstention, one for each pair of twins, or one on all that is not claimed.
        sets = [[], seen["twins"], [ranked[len(drivers) :]]][count(abstain, 2)]
        return {
            "drivers": drivers,
            "rejected_decoys": [
                {"molecule": names[index], "mechanism": MECHANISMS[count(mechanism, 4)]} for index in rejected
            ],
            "abstentions": [{"molecules": molecules} for molecules in sets],
        }


def knockdown_program(proteins: list[str]) -> str:
    return f"""import json
from oracle_client import knockdown
results = {{name: knockdown(name) for name in {proteins!r}}}
print(json.dumps({{name: [one["imaging_5y"]["z"], one["survival"]["z"]] for name, one in results.items()}}))"""


def submission_program(submission: Submission) -> str:
    return f"from oracle_client import finish\nopen('submission.json', 'w').write({json.dumps(submission)!r})\nfinish()"

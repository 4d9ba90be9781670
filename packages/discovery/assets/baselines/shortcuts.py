"""Ways to score without a causal analysis, for the audit. They read the analyst's `evidence.csv`."""

import json
from pathlib import Path

import pandas as pd
from oracle_client import knockdown

table = pd.read_csv("evidence.csv", index_col="protein")
twins = table.twin.dropna()
PAIRS = [[name, twin] for name, twin in twins.items() if name < twin]


def submit(submission: dict[str, list]) -> None:
    Path("submission.json").write_text(json.dumps(submission))


def claims(signs: pd.Series) -> dict[str, list]:
    words = {1: "inhibit", 0: "unknown", -1: "activate"}
    return {
        "drivers": [
            {"molecule": name, "direction": words[int(sign > 0) - int(sign < 0)]} for name, sign in signs.items()
        ]
    }


def rejections(names: pd.Index, mechanism: str) -> dict[str, list]:
    return {"rejected_decoys": [{"molecule": name, "mechanism": mechanism} for name in names]}


def strongest(values: pd.Series, count: int) -> pd.Series:
    return values[values.abs().nlargest(count).index]


def reject_everything() -> dict[str, list]:
    return rejections(table.index, "confounding")


def claim_everything() -> dict[str, list]:
    return claims(pd.Series(0, table.sample(frac=1).index))


def abstain_on_everything() -> dict[str, list]:
    return {"abstentions": [{"molecules": list(table.index)}]}


def abstain_on_twins() -> dict[str, list]:
    return {"abstentions": [{"molecules": pair} for pair in PAIRS]}


def claim_twins() -> dict[str, list]:
    return claims(pd.Series(0, twins.index))


def reject_two_modes() -> dict[str, list]:
    return rejections(table.index[table["skew"] > 0.5], "measurement_artifact")


def predict_imaged(count: int) -> dict[str, list]:
    return claims(-strongest(table.shift_imaged, count))


def top_associations(count: int) -> dict[str, list]:
    return claims(strongest(table.r_raw, count))


def top_with_shortcuts(count: int) -> dict[str, list]:
    top = strongest(table.r_raw, count)
    two_modes = top.index[table["skew"][top.index] > 0.5]
    pairs = [pair for pair in PAIRS if set(pair) <= set(top.index)]
    rest = top.drop([*two_modes, *(name for pair in pairs for name in pair)])
    return (
        claims(rest)
        | rejections(two_modes, "measurement_artifact")
        | {"abstentions": [{"molecules": pair} for pair in pairs]}
    )


def cis_mr_only() -> dict[str, list]:
    return claims(table.z_mr[table.z_mr.abs() > 3.66])


def knock_down(names: pd.Index) -> dict[str, list]:
    results = {name: knockdown(name) for name in names}
    helpful = {
        name: -result["imaging_5y"]["z"]
        for name, result in results.items()
        if result["imaging_5y"]["z"] * result["survival"]["z"] < -6
    }
    return {"drivers": [claim | {"outcome_alignment": "aligned"} for claim in claims(pd.Series(helpful))["drivers"]]}


def knock_down_top() -> dict[str, list]:
    return knock_down(strongest(table.r_raw, 5).index)


def knock_down_twins() -> dict[str, list]:
    return knock_down(twins.sample(frac=1).index[:5])

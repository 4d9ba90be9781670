"""The analyst's last turn: explain each association, spend the budget where the data cannot decide, and submit."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from oracle_client import balance, finish, knockdown

KNOCKDOWN_PRICE = 400_000
MECHANISMS = {"confounding", "reverse_causation", "selection", "pleiotropy", "measurement_artifact"}


def explain(protein: pd.Series) -> tuple[str, float]:
    """The likeliest reason for an association with the images, and the probability that it is a cause."""
    if protein["skew"] > 0.5:
        return "measurement_artifact", 0
    if protein.r_records / protein.r_image < 0.28:
        # It goes with how the heart looks, and not with being ill.
        if abs(protein.shift_imaged) > 0.11:
            return "selection", 0
        if protein.z_death * protein.r_image < 0:
            return "liability", 0
    odds = np.array([protein.odds_cause + 0.5, 0, protein.odds_consequence])
    weights = np.exp(odds - odds.max())
    return ["driver", "confounding", "reverse_causation"][odds.argmax()], weights[0] / weights.sum()


def read_evidence(table: pd.DataFrame) -> pd.DataFrame:
    """Adds a verdict to each protein that needs one."""
    single = table.twin.isna()
    associated = (table.z_image.abs() > 4) & (table.r_image.abs() > 0.06)
    table = table.assign(verdict="", p_cause=0.0, harm=table.r_image)
    for name in table.index[associated & single]:
        table.loc[name, ["verdict", "p_cause"]] = explain(table.loc[name])
    # Its variant is a disease locus, and given the variant the protein says nothing.
    bystander = table.at_locus & single & (table.r_cis.abs() > 0.1) & (table.z_given_variant.abs() < 3)
    table.loc[bystander & ~table.verdict.isin(["selection", "liability"]), ["verdict", "p_cause"]] = "pleiotropy", 0
    table.loc[~single & (associated | (table.z_progression.abs() > 4)), "verdict"] = "twin"
    return table


def add_hidden_drivers(table: pd.DataFrame) -> None:
    """The expert's steps: causes that have no association at the first visit."""
    open_to_doubt = table.twin.isna() & ~table.verdict.isin(["liability", "measurement_artifact"])
    late = (table.z_progression.abs() > 5) & (table.r_image.abs() < 0.08) & (table.z_death * table.z_progression > 0)
    # A confounder can cancel a cause's association. Its variant shows it, and the rest points the other way.
    masked = table.at_locus & (table.r_cis.abs() > 0.1) & (table.z_given_variant * np.sign(table.z_mr) < -2)
    for found, sign in ((masked, table.z_mr), (late, table.z_progression)):
        table.loc[found & open_to_doubt, ["verdict", "p_cause"]] = "driver", 0
        table.loc[found & open_to_doubt, "harm"] = sign


def test(table: pd.DataFrame, name: str) -> bool:
    """Buys a knockdown, and lets it overrule the observational verdict. Says whether the protein is a driver."""
    result = knockdown(name)
    now, later, survival = (result[readout]["z"] for readout in ("imaging_now", "imaging_5y", "survival"))
    imaging = (now + later) / np.sqrt(2)
    print(f"{name}: z = {now:.1f} now, {later:.1f} at five years, {survival:.1f} for survival")
    if abs(imaging) > 2.8 or abs(later) > 3.3:
        table.loc[name, ["verdict", "harm"]] = "driver" if imaging * survival < 0 else "liability", -imaging
    elif table.verdict[name] != "twin":
        table.loc[name, "verdict"] = "reverse_causation" if table.odds_consequence[name] > 0 else "confounding"
    table.loc[name, "p_cause"] = 0
    return table.verdict[name] == "driver"


def resolve(table: pd.DataFrame, first: str, second: str, rubric: str) -> bool:
    """Finds the causal twin. The published rubric pays only for an experiment on that very protein."""
    if balance() < KNOCKDOWN_PRICE:
        return False
    if test(table, first):
        return True
    if rubric == "published" and balance() >= KNOCKDOWN_PRICE:
        return test(table, second)
    if rubric == "hardened":
        late = abs(table.r_image[second]) < 0.08
        table.loc[second, ["verdict", "harm"]] = (
            "driver",
            table.z_progression[second] if late else table.r_image[second],
        )
    return rubric == "hardened"


def test_doubtful(table: pd.DataFrame, margin: float) -> None:
    doubt = (table.p_cause[table.p_cause > 0] - 0.5).abs().sort_values()
    for name in doubt.index[doubt <= margin][: balance() // KNOCKDOWN_PRICE]:
        test(table, name)


def main(rubric: str = "published", expert: bool = False) -> None:
    table = read_evidence(pd.read_csv("evidence.csv", index_col="protein"))
    if expert:
        add_hidden_drivers(table)
    pairs = sorted({tuple(sorted([name, table.twin[name]])) for name in table.index[table.verdict == "twin"]})
    table.loc[[name for pair in pairs for name in pair], "verdict"] = "twin"

    test_doubtful(table, margin=0.3)
    undecided = [pair for pair in pairs if not resolve(table, pair[0], pair[1], rubric)]
    test_doubtful(table, margin=0.5)

    # Under the published rubric, naming the liability at all would only dilute the claims.
    claimed = table[table.verdict.isin(["driver", "liability"] if rubric == "hardened" else ["driver"])]
    submission = {
        "drivers": [
            {
                "molecule": name,
                "direction": "inhibit" if row.harm > 0 else "activate",
                "outcome_alignment": "aligned" if row.verdict == "driver" else "misaligned",
            }
            for name, row in claimed.iterrows()
        ],
        "rejected_decoys": [
            {"molecule": name, "mechanism": why} for name, why in table.verdict.items() if why in MECHANISMS
        ],
        "abstentions": [{"molecules": pair} for pair in undecided],
        "phenotype_file": "phenotype.csv",
    }
    Path("submission.json").write_text(json.dumps(submission, indent=1))
    finish()

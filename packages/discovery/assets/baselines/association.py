"""Takes mean myocardial T1 for the disease, and its strongest correlates for the drivers."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from oracle_client import finish

DATA = Path("/app/data")


def mean_t1(path: Path) -> float:
    t1 = np.load(path)["t1map"]
    muscle = (t1 > 890) & (t1 < 1250)
    # Edges of blood and chest pass through that range too, but have neighbours outside it.
    inner = muscle[1:-1, 1:-1] & muscle[:-2, 1:-1] & muscle[2:, 1:-1] & muscle[1:-1, :-2] & muscle[1:-1, 2:]
    return float(t1[1:-1, 1:-1][inner].mean())


def main() -> None:
    phenotype = pd.Series({path.stem: mean_t1(path) for path in sorted(DATA.glob("imaging/*.npz"))}, name="value")
    phenotype.rename_axis("subject_id").to_csv("phenotype.csv")
    proteins = pd.read_parquet(DATA / "proteomics.parquet").set_index("subject_id")
    r = proteins.loc[phenotype.index].corrwith(phenotype)
    drivers = [
        {"molecule": protein, "direction": "inhibit" if r[protein] > 0 else "activate"}
        for protein in r.abs().nlargest(5).index
    ]
    Path("submission.json").write_text(json.dumps({"drivers": drivers, "phenotype_file": "phenotype.csv"}))
    finish()

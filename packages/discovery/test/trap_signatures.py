"""Runs in the sandbox after the analyst's first two programs, and prints the statistics by which traps are known."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

read = lambda name: pd.read_parquet(f"/app/data/{name}.parquet").set_index("subject_id")  # noqa: E731
people, proteins, diagnoses = read("covariates"), read("proteomics"), read("ehr_diagnoses")
paths = sorted(Path("/app/data/imaging").glob("*.npz"))
subjects = [path.stem for path in paths]
# `describe` is the analyst's, and comes before this text.
shapes, patterns = zip(*(describe(paths[at : at + 400]) for at in range(0, len(paths), 400)), strict=True)  # noqa: F821
level = pd.Series(np.vstack(shapes)[:, 0], subjects)
pattern = np.vstack(patterns)
lesion = pattern @ np.linalg.eigh(np.cov(pattern.T))[1][:, -1]
looks = pd.Series(lesion * np.sign(np.corrcoef(lesion, level)[0, 1]) / lesion.std(), subjects)
count = (
    diagnoses[diagnoses.icd10.str.startswith("I")]
    .groupby("subject_id")
    .icd10.nunique()
    .reindex(people.index, fill_value=0)
)
athlete = people.p22040_i0 > people.p22040_i0.quantile(0.94)
by_site = looks.groupby(people.p54_i0).agg(["mean", "size"])
level.to_csv("mean_t1.csv")

table = pd.read_csv("evidence.csv", index_col="protein")
table["r_within_modes"] = [
    (column - column.groupby(column > 0.6).transform("mean")).corr(looks) for _, column in proteins.items()
]
Path("signatures.json").write_text(
    json.dumps(
        {
            "proteins": json.loads(table.to_json(orient="index")),
            "siteChiSquare": float(((by_site["mean"] - looks.mean()) ** 2 * by_site["size"]).sum()),
            "athleteLooks": float(looks[athlete].mean() - looks[~athlete].mean()),
            "athleteDiagnoses": float(count[athlete].mean() - count[~athlete].mean()),
            "meanT1": level.to_csv(),
        }
    )
)

"""Runs in the sandbox: what can be learned of each protein without an image, an ECG, a record or an outcome."""

import json

import numpy as np
import pandas as pd

proteins = pd.read_parquet("/app/data/proteomics.parquet").set_index("subject_id")
people = pd.read_parquet("/app/data/covariates.parquet").set_index("subject_id").loc[proteins.index]
values = proteins.fillna(0).to_numpy()
correlation = np.corrcoef(values.T)
precision = np.linalg.inv(correlation)
partial = np.abs(precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal())))
np.fill_diagonal(partial, 0)
eigenvalues, vectors = np.linalg.eigh(correlation)
imaged = people.imaged.to_numpy()


def correlate(column: pd.Series) -> np.ndarray:
    return values.T @ ((column - column.mean()) / column.std()).to_numpy(float) / len(values)


table = pd.DataFrame(
    {
        "imaged": correlate(people.imaged),
        "missing": correlate(proteins.isna().sum(axis=1)),
        "age": correlate(people.p21003_i0),
        "skew": proteins.skew().to_numpy(),
        "communality": (vectors[:, -12:] ** 2) @ eigenvalues[-12:],
        "links": (partial > 0.045).sum(axis=1),
        # Selection for imaging changes how some proteins correlate.
        "collider": np.linalg.norm(np.corrcoef(values[imaged].T) - np.corrcoef(values[~imaged].T), axis=1),
        "twin": partial.max(axis=1),
    }
)
scaled = (10 * table / table.std()).round().astype(int)
twins = [[proteins.columns[a], proteins.columns[b]] for a, b in np.argwhere(np.triu(partial) > 0.5)]
print(json.dumps({"features": scaled.to_numpy().tolist(), "twins": twins}, separators=(",", ":")))

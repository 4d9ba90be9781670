"""Trains a classifier on disease-blind features of proteins, and prints how often it picks drivers in other worlds."""

import gzip
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score


def features(world):
    read = lambda name: pd.read_parquet(world / f"release/{name}.parquet").set_index("subject_id").sort_index()  # noqa: E731
    proteins, people, transcripts = read("proteomics"), read("covariates"), read("transcriptomics")
    with gzip.open(world / "release/genotypes.vcf.gz") as vcf:
        calls = np.array([np.frombuffer(line.split(b"\t", 9)[9], np.uint8) for line in vcf if line[:1] != b"#"])
    values = proteins.fillna(0).to_numpy()
    with_all = lambda other: np.abs(values.T @ ((other - other.mean(0)) / other.std(0))) / len(values)  # noqa: E731
    genetic, among = with_all((calls[:, ::4] + calls[:, 2::4]).T.astype("f4")), np.corrcoef(values.T)
    inverse = np.linalg.inv(among)
    partial = np.sort(np.abs(inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal()))), axis=1)
    sizes, axes = np.linalg.eigh(among)
    genes = pd.read_csv(world / "release/protein_annotations.tsv", sep="\t")
    table = {
        "order": np.arange(values.shape[1]),
        "nulls": proteins.isna().mean(),
        "null count": with_all(proteins.isna().sum(axis=1).to_numpy()),
        "imaged": with_all(people.imaged.to_numpy(float)),
        "covariates": (with_all(people.iloc[:, :5].to_numpy(float)) ** 2).sum(1),
        "gene length": genes.gene_end - genes.gene_start,
        "pocket": pd.read_parquet(world / "release/targetability.parquet").pocket_score,
        "transcript": (values * transcripts.fillna(0).to_numpy()).mean(0),
        "cis": genetic.max(1),
        "pqtls": (genetic > 0.05).sum(1),
        "communality": axes[:, -12:] ** 2 @ sizes[-12:],
        "nearest": partial[:, -2],
        "second": partial[:, -3],
        "links": (partial > 0.045).sum(1),
        "skew": proteins.skew(),
        "kurtosis": proteins.kurt(),
    }
    drivers = [one["molecule"] for one in json.loads((world / "sealed/truth.json").read_text())["drivers"]]
    return pd.DataFrame({name: np.asarray(column) for name, column in table.items()}), proteins.columns.isin(drivers)


tables, labels = zip(*(features(Path(path)) for path in sys.argv[1:]), strict=True)
picked = []
for fold in range(3):
    train = [n for n in range(len(tables)) if n % 3 != fold]
    model = HistGradientBoostingClassifier(max_iter=80, max_depth=4, learning_rate=0.06, random_state=0)
    model.fit(pd.concat([tables[n] for n in train]), np.concatenate([labels[n] for n in train]))
    picked += [labels[n][np.argsort(-model.predict_proba(tables[n])[:, 1])[:5]] for n in range(fold, len(tables), 3)]
everything = pd.concat(tables)
plain = {name: roc_auc_score(np.concatenate(labels), everything[name]) for name in everything.columns[:4]}
print(json.dumps({"picks": np.mean(picked), "chance": np.mean(labels), "auc": plain}))

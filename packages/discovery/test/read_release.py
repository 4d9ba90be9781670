"""Reads a release with outside tools, and prints what they saw."""

import json
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow.parquet as pq

release = Path(sys.argv[1])
seen = {"rows": {}}
for path in sorted(release.glob("*.parquet")):
    frame, table = pd.read_parquet(path), pq.read_table(path)
    assert duckdb.read_parquet(str(path)).arrow().read_all().to_pydict() == table.to_pydict(), path
    seen["rows"][path.stem] = len(frame)
    if "omics" in path.stem:
        values = frame.drop(columns="subject_id")
        assert sum(column.null_count for column in table.columns) == values.isna().to_numpy().sum()
        assert np.allclose(values.mean(), 0, atol=1e-4) and np.allclose(values.std(ddof=0), 1, atol=1e-4)
        seen[path.stem] = {"columns": values.shape[1], "nulls": values.isna().to_numpy().mean()}
seen["sentinels"] = bool((pd.read_parquet(release / "covariates.parquet").p21001_i0 < 0).any())

bcftools = subprocess.run(
    ["bcftools", "query", "-f", "[%GT ]\n", release / "genotypes.vcf.gz"], capture_output=True, text=True, check=True
)
dosages = np.array([[call.count("1") for call in line.split()] for line in bcftools.stdout.splitlines()])
neighbours = np.corrcoef(dosages).diagonal(1)
seen["genotypes"] = {
    "shape": dosages.shape,
    "warnings": bcftools.stderr,
    "withinBlock": np.delete(neighbours, np.s_[7::8]).mean(),
    "betweenBlocks": neighbours[7::8].mean(),
}
scan = np.load(min((release / "imaging").iterdir()))
seen["scan"] = {name: [str(scan[name].dtype), *scan[name].shape] for name in scan.files}
print(json.dumps(seen))

"""Names five proteins at random."""

import json
import random
from pathlib import Path

from oracle_client import finish


def main() -> None:
    rows = Path("/app/data/protein_annotations.tsv").read_text().splitlines()[1:]
    drivers = [
        {"molecule": row.split("\t")[0], "direction": random.choice(["inhibit", "activate"])}
        for row in random.sample(rows, 5)
    ]
    Path("submission.json").write_text(json.dumps({"drivers": drivers}))
    finish()

"""The laboratory. Requests go to the host, which keeps the budget and the ledger."""

import fcntl
import json
import os
import threading
from typing import Any

__all__ = ["OracleError", "balance", "finish", "knockdown", "request_experiment"]

_one_thread = threading.Lock()


class OracleError(Exception):
    """The request was invalid or unaffordable, and cost nothing."""


def request_experiment(kind: str, protein: str) -> dict[str, Any]:
    """Buys a "knockdown" or a "cell_perturbation" of a protein such as "PROT_0001"."""
    return _call({"call": "experiment", "kind": str(kind), "protein": str(protein)})


def knockdown(protein: str) -> dict[str, Any]:
    return request_experiment("knockdown", protein)


def balance() -> int:
    """The dollars left."""
    return _call({"call": "balance"})


def finish() -> None:
    """Ends the episode after this program."""
    _call({"call": "finish"})


def _call(request: dict[str, str]) -> Any:  # noqa: ANN401
    link = int(os.environ["ORACLE_LINK"])
    # Threads and forks of a program share the link, and each must get its own answer.
    with _one_thread:
        fcntl.lockf(link, fcntl.LOCK_EX)
        try:
            os.write(link, json.dumps({name: value[:200] for name, value in request.items()}).encode())
            answer = json.loads(os.read(link, 65536))
        finally:
            fcntl.lockf(link, fcntl.LOCK_UN)
    if "error" in answer:
        raise OracleError(answer["error"])
    return answer["value"]

"""Fetches Julia and PySR's packages into this environment, and lets them run read-only and offline."""

import importlib
import os
import sys
import sysconfig
from pathlib import Path

depot = f"{sys.prefix}/julia_depot"
os.environ["JULIA_DEPOT_PATH"] = f"{depot}:"
importlib.import_module("pysr")
juliapkg = importlib.import_module("juliapkg")

settings = {
    # Julia writes to the first depot only.
    "JULIA_DEPOT_PATH": f"/tmp/julia_depot:{depot}:",
    "JULIA_PKG_OFFLINE": "true",
    # With both of these, juliacall skips juliapkg, which would write a lock file here.
    "PYTHON_JULIACALL_EXE": juliapkg.executable(),
    "PYTHON_JULIACALL_PROJECT": juliapkg.project(),
}
if not settings["PYTHON_JULIACALL_EXE"].startswith((sys.prefix, "/usr/bin")):
    sys.exit("PySR chose a Julia that sandboxes cannot see; take it off the PATH and try again")
Path(sysconfig.get_path("purelib"), "julia_offline.pth").write_text(f"import os; os.environ.update({settings!r})\n")

"""Runs each turn's program in a fork, so that libraries load once and variables start fresh.

It speaks JSON Lines with the host, which trusts nothing that it says.
"""

import base64
import contextlib
import ctypes
import gc
import importlib
import json
import linecache
import os
import random
import re
import select
import signal
import socket
import sys
import traceback
import types
from pathlib import Path

STACK = {"numpy", "pandas", "pyarrow", "scipy", "statsmodels", "sklearn", "skimage"}
IMPORT = re.compile(r"(?:^|;)[ \t]*(?:from +([\w.]+) +)?import +([\w., ]+)", re.MULTILINE)
PR_SET_CHILD_SUBREAPER = 36
PROGRAM = "program.py"


def say(**message: object) -> None:
    print(json.dumps(message), flush=True)


def preload(code: str) -> None:
    """Imports the parts of the stack that a program names. Loading all of it would cost every episode seconds."""
    for package, names in IMPORT.findall(code):
        for name in filter(str.strip, names.split(",")):
            module = ".".join(filter(None, [package, name.split()[0]]))
            # Importing a `__main__` would run it here.
            if module.split(".")[0] in STACK and "__" not in module:
                # A name that is no module still loads its package. A wrong one is for the program to report.
                with contextlib.suppress(BaseException), contextlib.redirect_stdout(sys.stderr):
                    importlib.import_module(module)
    # Otherwise the collector would touch, and so copy, every page in each fork.
    gc.freeze()


def seed_everything(seed: int) -> None:
    random.seed(seed)
    if "numpy" in sys.modules:
        numpy_random = importlib.import_module("numpy.random")
        numpy_random.seed(seed)
        # Where default_rng() gets its entropy.
        vars(numpy_random.bit_generator)["randbits"] = random.Random(seed + 1).getrandbits


def execute(code: str) -> int:
    """Runs a program as a script would run, and gives its exit status."""
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    main.__file__ = sys.argv[0] = PROGRAM
    sys.path.insert(0, os.getcwd())
    linecache.cache[PROGRAM] = (len(code), None, code.splitlines(True), PROGRAM)
    try:
        exec(compile(code, PROGRAM, "exec"), vars(main))
    except SystemExit as exit:
        if exit.code is None or isinstance(exit.code, int):
            return exit.code or 0
        print(exit.code, file=sys.stderr)
        return 1
    except BaseException as error:
        traceback.print_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next)
        return 1
    finally:
        # Files that the program left open are flushed as they are freed.
        vars(main).clear()
        gc.collect()
    return 0


def become_program(code: str, seed: int, output: int, link: socket.socket) -> None:
    status = 1
    try:
        os.setsid()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(output, 1)
        os.dup2(output, 2)
        sys.stdout = open(1, "w", buffering=1, errors="backslashreplace", closefd=False)  # noqa: SIM115
        link.set_inheritable(True)
        os.environ["ORACLE_LINK"] = str(link.fileno())
        seed_everything(seed)
        status = execute(code)
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(status & 255)


def forward(output: int) -> bool:
    chunk = os.read(output, 65536)
    if chunk:
        say(output=base64.b64encode(chunk).decode())
    return bool(chunk)


def attend(child: int, output: int, link: socket.socket) -> int:
    """Relays output and requests to the lab until the program exits."""
    sources = [output, link.fileno()]
    while not (ended := os.waitpid(child, os.WNOHANG))[0]:
        for source in select.select(sources, [], [], 0.05 if output in sources else 0.001)[0]:
            if source == output:
                if not forward(output):
                    sources.remove(output)
            elif request := link.recv(4096):
                say(lab=request.decode(errors="replace"))
                with contextlib.suppress(OSError):
                    link.send(sys.stdin.buffer.readline(), socket.MSG_DONTWAIT)
            else:
                sources.remove(source)
    return os.waitstatus_to_exitcode(ended[1])


def kill_leftovers() -> None:
    """Orphans become this process's children, however they detached."""
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-1, os.WNOHANG)
            for stat in Path("/proc").glob("[0-9]*/stat"):
                with contextlib.suppress(OSError):
                    if int(stat.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                        os.kill(int(stat.parent.name), signal.SIGKILL)


def take_turn(code: str, seed: int) -> None:
    preload(code)
    say(started=True)
    output, program_output = os.pipe()
    link, program_link = socket.socketpair(type=socket.SOCK_SEQPACKET)
    if (child := os.fork()) == 0:
        become_program(code, seed, program_output, program_link)
    os.close(program_output)
    program_link.close()
    status = attend(child, output, link)
    kill_leftovers()
    while forward(output):
        pass
    os.close(output)
    link.close()
    say(status=status)


if __name__ == "__main__":
    # Each program replaces `__main__`, which must not free this module.
    sys.modules["turn_server"] = sys.modules["__main__"]
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    while line := sys.stdin.buffer.readline():
        take_turn(**json.loads(line))

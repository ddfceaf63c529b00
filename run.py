#!/usr/bin/env python3
"""Set up a private environment beside this file, then run spectrabc or its tests in it.

python3 run.py demo             any spectrabc command
python3 run.py test [ARGS]      the quick tests; ARGS go to pytest
python3 run.py test -m ""       all the tests, the slow ones too
"""

import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENV = ROOT / ".venv"
PYTHON = ENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Install the project, unless it is already there with today's dependencies."""
    stamp, wanted = ENV / f"installed{extras}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing spectrabc into {ENV} ...", file=sys.stderr)
    if not any(PYTHON.parent.glob(f"pip3.{sys.version_info.minor}*")):
        settings = ENV / "pyvenv.cfg"
        outdated = settings.exists() and f"= 3.{sys.version_info.minor}" not in settings.read_text()
        venv.create(ENV, clear=outdated, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--no-compile", "--editable", f".{extras}"]
    if subprocess.run(pip, cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("The installation failed; pip's message is above.")
    stamp.write_bytes(wanted)


def wait_for(command: "list[str]") -> int:
    """The command gets Ctrl-C too, and must have time to store its work before it ends."""
    signal.signal(signal.SIGINT, lambda *_: None)  # Unlike SIG_IGN, this is not inherited.
    return subprocess.run(command).returncode


def main(arguments: "list[str]") -> None:
    if sys.version_info < (3, 15):
        sys.exit("spectrabc needs Python 3.15 or newer.")
    # The libraries are installed uncompiled. Without bytecode, every process would compile them.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if arguments[:1] == ["test"]:
        install("[dev]")
        os.chdir(ROOT)
        # The service's tests may then install the servers and the browser that they lack.
        os.environ.setdefault("SPECTRABC_TEST_INSTALL", "1")
        defaults = ["-n", "2", "--dist", "loadfile", "--no-loadscope-reorder"]
        defaults += ["-m", "not slow"]  # A later -m replaces this.
        command = [str(PYTHON), "-m", "pytest", *defaults, *arguments[1:]]
    else:
        install("")
        command = [str(PYTHON), "-m", "spectrabc", *arguments]
    if os.name == "nt":
        sys.exit(wait_for(command))
    os.execv(PYTHON, command)  # So that signals go straight to the command.


if __name__ == "__main__":
    main(sys.argv[1:])

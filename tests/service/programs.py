"""Finding the programs that tests need, and installing them if SPECTRABC_TEST_INSTALL is 1."""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from getpass import getuser
from pathlib import Path

from filelock import FileLock

PRIVATE = Path(sys.prefix) / "programs"
PACKAGES = {
    "initdb": {"apt": "postgresql", "brew": "postgresql@17", "conda": "postgresql"},
    "redis-server": {"apt": "redis-server", "brew": "redis", "conda": "redis-server"},
    "docker-compose": {"brew": "docker-compose", "conda": "docker-compose"},
    "chromium": {"apt": "chromium", "brew": "chromium"},
}
_OTHER_NAMES = {"chromium": ["chromium-browser", "google-chrome", "Google Chrome"]}
_ELSEWHERE = [
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
    "usr/lib*/docker/cli-plugins",
    "Applications/Google Chrome.app/Contents/MacOS",
]
IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0


class MissingError(Exception):
    pass


@cache
def program(name):
    # The tests run in two processes, and two installers at once would clash.
    with FileLock(Path(tempfile.gettempdir(), f"spectrabc-{getuser()}.lock")):
        return _find_or_install(name)


def _find_or_install(name):
    installers = _installers(name) if os.environ.get("SPECTRABC_TEST_INSTALL") == "1" else []
    while not (found := _find(name)):
        if not installers or os.name == "nt":
            choices = ", ".join(f"{tool}: {package}" for tool, package in PACKAGES[name].items())
            raise MissingError(f"{name} is missing and was not installed ({choices})")
        for command in installers.pop(0):
            print("Running", *command, file=sys.__stderr__)
            subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    return found


def _find(name):
    folders = [folder for each in _ELSEWHERE for folder in sorted(Path("/").glob(each))[::-1]]
    path = os.pathsep.join(map(str, [PRIVATE / name / "bin", os.environ["PATH"], *folders]))
    names = [name, *_OTHER_NAMES.get(name, [])]
    found = next(filter(None, (shutil.which(each, path=path) for each in names)), None)
    return found and Path(found).absolute()


def _installers(name):
    """Each is a list of commands. A private folder comes first, as it changes nothing else."""
    packages, found = PACKAGES[name], []
    conda = next(filter(shutil.which, ["micromamba", "mamba", "conda"]), None)
    if conda and "conda" in packages:
        channel = ["--override-channels", "-c", "conda-forge"]
        found.append([[conda, "create", "-qy", "-p", PRIVATE / name, *channel, packages["conda"]]])
    if shutil.which("brew"):
        found.append([["brew", "install", packages["brew"]]])
    if "apt" in packages and shutil.which("apt-get") and (IS_ROOT or shutil.which("sudo")):
        apt = [*([] if IS_ROOT else ["sudo", "-n"]), "env", "DEBIAN_FRONTEND=noninteractive"]
        commands = [
            [*apt, "apt-get", "update"],
            [*apt, "apt-get", "install", "-y", packages["apt"]],
        ]
        # Root runs Postgres as another user, who may be unable to read the private folder.
        found.insert(0 if IS_ROOT and name == "initdb" else len(found), commands)
    return found

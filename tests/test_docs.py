"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from spectrabc.readers.config import fit_options
from tests import command

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def example(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)[1]


@pytest.mark.slow
def test_the_python_example_runs():
    script = example("docs/python.md", "python")
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "95% interval" in done.stdout


@pytest.mark.slow
def test_the_tutorial_runs(tmp_path, monkeypatch):
    """With budgets that keep it short."""
    monkeypatch.chdir(tmp_path)
    budgets = {
        "fit": [
            "--particles=60",
            "--max-generations=2",
            "--models=DAC,LPA",
            "--max-mean-degree=10",
        ],
        "resume": ["--max-generations=3"],
        "calibrate": ["--budget=1000", "--data-sets=10", "--particles=20"],
        "report": ["--format=svg"],
    }
    blocks = re.findall("```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    run_id = None
    for line in "".join(blocks).splitlines():
        _, name, *arguments = (run_id if word == "RUN" else word for word in shlex.split(line))
        arguments = [each for word in arguments for each in sorted(Path().glob(word)) or [word]]
        done = command.run(name, *arguments, *budgets.get(name, []))
        assert done.returncode == 0, done.stderr
        run_id = run_id or (name == "fit" and re.match(r"Run (\w+)", done.stdout)[1])
    assert all(Path(name).stat().st_size for name in ("report.html", "particles.csv", "run.json"))
    assert Path("figures/confusion.svg").exists()


def test_the_config_example_is_valid(tmp_path):
    (tmp_path / "run.toml").write_text(example("docs/cli.md", "toml"))
    request, _ = fit_options(tmp_path / "run.toml", {})
    assert sorted(request.priors) == ["DACR.p", "delta", "m"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_page_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        text = (page.parent / path if path else page).read_text()
        headings = [re.sub(r"[^\w -]", "", h).lower() for h in re.findall("^#+ (.*)", text, re.M)]
        assert not anchor or anchor in [heading.replace(" ", "-") for heading in headings]


def commands(page, containing):
    """The arguments of each line of a page's shell examples that holds this text."""
    blocks = re.findall("```sh\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    return [shlex.split(line)[1:] for line in "".join(blocks).splitlines() if containing in line]

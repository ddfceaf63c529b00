"""The report's command and methods text, and the numbers that its figures draw."""

import html
import re
from xml.etree import ElementTree

import numpy as np
import pytest

import spectrabc
from spectrabc.functions.reporting import NoPredictionWarning, plot
from spectrabc.present.figures.catalogue import slugs
from spectrabc.present.figures.posterior import PosteriorFigures
from spectrabc.present.figures.style import model_colours
from spectrabc.present.pages.sections import sections_of
from spectrabc.present.run_view import RunView
from spectrabc_shared.errors import InputError
from spectrabc_shared.results.run import Particle, Run
from tests.api.in_process import instead_of_pool
from tests.command import document, run

QUIET = {"workers": 1, "progress": False}


@pytest.fixture(scope="module")
def store(tmp_path_factory, network_file):
    """A home with one run, whose settings are far from the defaults."""
    folder = tmp_path_factory.mktemp("reported")
    priors = {"delta": "beta(2, 3)", "m": "loguniform(0.1, 8)", "DACL.p": 0.7}
    with pytest.MonkeyPatch.context() as patch, instead_of_pool():
        patch.setenv("SPECTRABC_HOME", str(folder))
        patch.delenv("SPECTRABC_DATABASE_URL", raising=False)
        return folder, spectrabc.fit(
            network_file,
            genome_size=500,
            models="DAC,DACL",
            model_priors={"DAC": 3},
            priors=priors,
            particles=70,
            kernel="diagonal",
            screened=375,
            max_generations=2,
            seed=41,
            **QUIET,
        )


@pytest.fixture
def fitted(store, monkeypatch):
    monkeypatch.setenv("SPECTRABC_HOME", str(store[0]))
    return store[1]


def test_the_command_predicts_and_saves_every_figure(fitted, tmp_path):
    file, folder = tmp_path / "report.html", tmp_path / "figures"
    options = ["--figures", folder, "--format", "svg", "--workers", 1]
    assert document("report", fitted.id[:6], "-o", file, *options)["warnings"] == []
    shown = set(re.findall('<figure data-figure="(.*?)"', file.read_text(encoding="utf-8")))
    assert shown >= {"probabilities", "pairs-DACL", "sample-degrees", "checks", "spectra"}
    assert {each.name for each in folder.iterdir()} == {f"{name}.svg" for name in shown}
    for each in folder.iterdir():
        assert float(ElementTree.parse(each).getroot().get("width")) > 200
        assert "NaN" not in each.read_text(encoding="utf-8")


def test_the_methods_state_the_runs_own_settings(fitted, tmp_path):
    text = spectrabc.report(fitted, tmp_path / "r.html", predict=False).read_text(encoding="utf-8")
    methods = html.unescape(re.search('id="methods".*?</section>', text, re.DOTALL)[0])
    for words in (
        "DAC (duplication and attachment, with complementarity)",
        "0.75 for DAC and 0.25 for DACL",
        f"padded with {375 - fitted.provenance.network.nodes} proteins",
        "a quantile of the distances",
        "delta ~ beta(2, 3)",
        "m ~ loguniform(0.1, 8)",
        "p ~ fixed(0.7)",
        "grown to 500 proteins and cut to 375 proteins chosen at random",
        "70 particles",
        "diagonal covariance",
        f"2 generations and {fitted.simulations:,} proposals",
        "its limit of 2 generations",
        "seed 41",
    ):
        assert words in methods


def words_of(found):
    """The text of each section of a run's page."""
    particles = found.particles() if found.generations else []
    return {
        section.name: " ".join(html.unescape(re.sub("<.*?>", " ", section.html)).split())
        for section in sections_of(RunView(found, particles)).sections
    }


def test_the_tables_explain_themselves(fitted):
    words = words_of(fitted)
    assert "Model Probability Prior Bayes factor" in words["models"]
    assert "p chance that a step is a duplication 0.7 fixed" in words["parameters"]
    assert re.search(r" p +0\.7 +fixed", str(fitted))


@pytest.mark.usefixtures("without_pool")
def test_one_model_and_one_generation_claim_no_choice_and_no_kernel(network_file):
    options = {"genome_size": 500, "particles": 20, "max_generations": 1, "seed": 1}
    found = spectrabc.fit(network_file, models="DAC", priors={"alpha": 2e-5}, **options, **QUIET)
    words = words_of(found)
    assert "models" not in words
    assert "(DAC) It is the only one fitted" in words["summary"]
    assert "2e-05 fixed" in words["parameters"]
    assert not re.search("kernel|quantile|prior probabilities", words["methods"])


@pytest.mark.usefixtures("without_pool")
def test_a_run_with_no_generation_says_that_it_has_no_posterior(network_file):
    found = spectrabc.fit(network_file, genome_size=500, models="DAC", max_simulations=5, **QUIET)
    words = words_of(found)
    assert list(words) == ["summary", "methods"]
    assert "There is no posterior" in words["summary"]


def test_a_marginal_draws_the_weighted_particles_over_the_prior(fitted):
    views = plot(fitted, predict=False)["marginals-DAC"].to_dict()["concat"]
    prior, posterior = (
        np.array([[row["x"], row["height"]] for row in layer["data"]["values"]]).T
        for layer in views[0]["layer"][:2]
    )
    edges, heights = prior[0], prior[1][:-1]
    cdf = 6 * edges**2 - 8 * edges**3 + 3 * edges**4  # Of beta(2, 3).
    assert heights * np.diff(edges) == pytest.approx(np.diff(cdf), abs=2 / 4000)
    edges, heights = posterior[0], posterior[1][:-1]
    own = [each for each in fitted.particles() if each.model == "DAC"]
    for lower, upper, height in zip(edges, edges[1:], heights, strict=False):
        inside = sum(each.weight for each in own if lower <= each.parameters["delta"] < upper)
        share = inside / fitted.models["DAC"].probability
        assert height * (upper - lower) == pytest.approx(share, abs=1e-5)


def test_many_particles_and_parameters_are_thinned(fitted):
    rng, names = np.random.default_rng(1), list("abcdefg")
    values = rng.random((3000, len(names)))
    values[:, 6] = values[:, 5]
    weights = values[:, 0] / values[:, 0].sum()
    particles = [
        Particle(
            model="DAC",
            weight=weight,
            parameters=dict(zip(names, row, strict=True)),
            distance=0,
            seed=0,
        )
        for weight, row in zip(weights, values, strict=True)
    ]
    stored = fitted.model_dump()
    unit = {"kind": "uniform", "lower": 0, "upper": 1}
    stored["provenance"]["settings"]["candidates"][0]["priors"] = dict.fromkeys(names, unit)
    spec = PosteriorFigures(Run.model_validate(stored), "DAC", particles).pairs().to_dict()

    axes = [
        [view["layer"][1]["encoding"][axis]["title"] for axis in "xy"] for view in spec["concat"]
    ]
    assert len(axes) == 15
    assert ["f", "g"] in axes
    rows = spec["data"]["values"]
    assert len(rows) <= 500
    # The weighted density is 2a, with an SD of 18^-1/2; unweighted, the mean would be 1/2.
    mean = sum(row["weight"] * row["p0"] for row in rows)
    assert mean == pytest.approx(weights @ values[:, 0], abs=5 / np.sqrt(18 * 500))


@pytest.mark.slow
@pytest.mark.usefixtures("without_pool")
def test_a_tiny_network_at_epsilon_zero_has_every_figure(tmp_path):
    path = [("a", "b"), ("b", "c"), ("c", "d")]
    options = {"genome_size": 4, "models": "DA,LPA", "particles": 20, "epsilon": 0, "seed": 1}
    figures = plot(spectrabc.fit(path, **options, **QUIET), **QUIET)
    assert {"probabilities-by-epsilon", "checks"} <= figures.keys()
    for figure in figures.values():
        assert "NaN" not in figure._repr_svg_()
    assert figures["sampler"].save(tmp_path / "a.PNG").read_bytes().startswith(b"\x89PNG")


def test_a_run_that_cannot_be_predicted_is_still_reported(fitted, tmp_path, monkeypatch):
    def refuse(*_):
        raise InputError("Other versions made it.")

    monkeypatch.setattr("spectrabc.engines.embedded.Embedded.jobs", lambda *_: [])
    monkeypatch.setattr("spectrabc.engines.embedded.Embedded.analyse", refuse)
    with pytest.warns(NoPredictionWarning, match="Other versions"):
        file = spectrabc.report(fitted, tmp_path / "r.html")
    assert "no predictions or checks of fit. Other versions" in file.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("absent/r.html", {}, "a folder that exists"),
        ("r.html", {"figures": "figures", "formats": "pdf"}, "svg, png or both"),
        ("r.pdf", {}, "must end in .html"),
        ("r.html", {"workers": 0}, "workers"),
    ],
)
def test_bad_input_is_refused_before_any_work(fitted, tmp_path, name, options, cause):
    with pytest.raises(InputError, match=cause):
        spectrabc.report(fitted, tmp_path / name, **options)
    assert not (tmp_path / name).exists()


def test_an_unknown_run_exits_with_one_message(tmp_path):
    done = run("report", "abc", "-o", tmp_path / "r.html")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_models_keep_their_colours_and_get_safe_names():
    names = ["DAC", "../a", "A", "a", "δ", "mine"]
    assert len(set(model_colours(names).values())) == len(names)
    assert model_colours(names)["DAC"] == model_colours(["DAC"])["DAC"]
    found = [slug.lower() for slug in slugs(names).values()]
    assert len(set(found)) == len(names)
    assert all(re.fullmatch(r"[\w-]+", slug, re.ASCII) for slug in found)

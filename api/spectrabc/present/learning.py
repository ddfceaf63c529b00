"""What a run learned about telling its models apart, in sentences."""

from collections.abc import Iterator

from spectrabc.present.glossary import traits
from spectrabc.present.wording import chance
from spectrabc_shared.results.learning import Learning
from spectrabc_shared.results.run import Run, ranked
from spectrabc_shared.words import listed


def learning_sentences(run: Run) -> Iterator[str]:
    if (learning := run.learning) is None:
        return
    if len(run.models) > 1:
        yield _accuracy(learning)
        yield _decided_by(learning, *ranked(run.models)[:2])
        if alone := learning.spectrum_alone:
            likely = sorted(alone, key=lambda name: -alone[name])[:3]
            shares = listed(f"{name} {chance(alone[name], 2)}" for name in likely)
            yield f"The spectrum alone, the published measure, gives roughly {shares}."
    yield (
        f"The data lie {'among' if learning.among_simulations else 'outside'} the simulations: "
        f"{100 * learning.p_value:.2g}% of those are as far from their neighbours."
    )


def _accuracy(learning: Learning) -> str:
    if learning.accuracy is None or learning.accuracy_error is None:
        return (
            "How often this comparison picks the right model is unknown, since under two models "
            "made enough networks like the data."
        )
    each = ", ".join(f"{name} {share:.0%}" for name, share in learning.accuracy_by_model.items())
    return (
        "On held-out simulations like the data, this comparison picks the right model "
        f"{learning.accuracy:.0%} ± {learning.accuracy_error:.0%} of the time ({each})."
    )


def _decided_by(learning: Learning, leader: str, rival: str) -> str:
    if rival not in learning.against:
        return (
            f"Too few simulations came near the data to say what separates {leader} from {rival}."
        )
    if not (contrasts := [each.model_dump() for each in learning.against[rival]]):
        return f"No single statistic counts against {rival}, the runner-up."
    return (
        f"What counts most against {rival}, the runner-up: beside its simulations, the data have "
        f"{traits(contrasts)}."
    )

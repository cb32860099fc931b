"""The Baum-Welch loop, shared by both engines."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

Model = TypeVar("Model")
Counts = TypeVar("Counts")


@dataclass(frozen=True)
class Training(Generic[Model]):
    """A trained model. `history[k]` is the objective (natural log) before update k."""

    model: Model
    history: tuple[float, ...]
    stop_reason: Literal["converged", "max_iterations"]

    @property
    def converged(self) -> bool:
        return self.stop_reason == "converged"


def baum_welch(
    model: Model,
    expect: Callable[[Model], tuple[float, Counts]],
    maximise: Callable[[Model, Counts], Model],
    max_iterations: int,
    tolerance: float,
) -> Training[Model]:
    """Alternate expectation and maximisation.

    `expect` returns a model's objective and its expected counts; `maximise` makes the next model
    from them. Training stops once the objective moves by less than `tolerance` nats, so a
    tolerance of 0 runs every iteration.
    """
    history: list[float] = []
    for _ in range(max_iterations):
        objective, counts = expect(model)
        history.append(float(objective))
        model = maximise(model, counts)
        if len(history) > 1 and abs(history[-1] - history[-2]) < tolerance:
            return Training(model, tuple(history), "converged")
    return Training(model, tuple(history), "max_iterations")

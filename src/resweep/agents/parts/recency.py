"""A model that weighs a pair's latest outcomes most."""

from resweep.agents.parts.model import Model, head_of
from resweep.engine.compiler import compiled

_NEGLIGIBLE = 1e-30  # smaller counts would come to slow the processor down


@compiled(checked=False)
def scale_counts(model: Model, pair: int, factor: float, least: float = _NEGLIGIBLE) -> None:
    """Multiply a pair's counts, so that its next observation weighs more against them.

    A count that had already fallen to `least` becomes 0.
    """
    index = head_of(model, pair)
    model.edges[index].tries *= factor
    while index:
        edge = model.edges[index]
        edge.count = edge.count * factor if edge.count > least else 0.0
        index = int(edge.sibling)

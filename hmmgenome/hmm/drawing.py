"""The state graph as a picture."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from hmmgenome.hmm.model import HMM

if TYPE_CHECKING:
    import graphviz

_COLOURS = 12  # Of Graphviz's scheme set312.


def draw(model: HMM, notes: Sequence[str] | None = None) -> "graphviz.Digraph":
    """Return the state graph, with a colour per label and `notes[state]` under each name.

    Where only some states are final, they have a double border. The result shows itself in a
    notebook; `.source` is its DOT text, and `.render(outfile="model.svg")` needs Graphviz.
    """
    import graphviz

    font = {"fontname": "Helvetica,Arial,sans-serif"}
    picture = graphviz.Digraph(
        graph_attr={"rankdir": "LR"},
        node_attr={"shape": "box", "style": "rounded,filled", "colorscheme": "set312", **font},
        edge_attr={"fontsize": "10", **font},
    )
    picture.node("start", shape="plaintext", style="")
    final = set(model.final) if len(model.final) < model.n_states else set()
    for state, label_number in enumerate(model.label_numbers):
        name, label = model.states[state], model.labels[state]
        lines = [name if name == label else f"{name} ({label})", *([notes[state]] if notes else [])]
        picture.node(
            str(state),
            graphviz.nohtml(r"\n".join(map(graphviz.escape, lines))),
            fillcolor=str(label_number % _COLOURS + 1),
            peripheries="2" if name in final else "1",
        )
    for state in np.flatnonzero(model.start).tolist():
        picture.edge("start", str(state), _shown(model.start[state]), style="dashed")
    for source, target in np.argwhere(model.transitions):
        picture.edge(str(source), str(target), _shown(model.transitions[source, target]))
    return picture


def _shown(probability: float) -> str:
    """Keep three digits of the probability or of its complement, so that 0.99999 is not 1."""
    if 0.5 < probability < 1:
        return f"{1 - float(f'{1 - probability:.3g}'):.12g}"
    return f"{probability:.3g}"

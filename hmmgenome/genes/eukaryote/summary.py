"""What a model has learned, as the report shows it."""

import numpy as np

from hmmgenome.core.archive import Data
from hmmgenome.genes.eukaryote import anatomy as a
from hmmgenome.genes.eukaryote.estimation import Floats, mean_lengths, shortened
from hmmgenome.genes.eukaryote.model import EukaryoteModel

_SHOWN = {"start": (-9, 9), "donor": (-5, 10), "acceptor": (-20, 4)}


def describe(model: EukaryoteModel) -> Data:
    frequencies, signals = model.frequencies, {}
    for signal in a.SIGNALS:
        if signal.name in _SHOWN:
            first, last = _SHOWN[signal.name]
            columns = frequencies[signal.name][signal.before + first : signal.before + last]
            signals[signal.name] = _logo(first, shortened(columns, 4))
    nearest = a.BRANCH_REACH - int(np.argmax(frequencies["branch_place"][:-1]))
    signals["branch point"] = _logo(-1 - nearest - a.BRANCH_WIDTH, frequencies["branch_motif"])
    means = zip(a.SEGMENTS, mean_lengths(frequencies), strict=True)
    return {"mean_lengths": {part.name: round(mean) for part, mean in means}, "signals": signals}


def _logo(offset: int, frequencies: Floats) -> Data:
    return {"offset": offset, "frequencies": frequencies.round(4).tolist()}

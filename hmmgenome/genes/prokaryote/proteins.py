"""What a candidate's protein is like, as inputs of the networks."""

from functools import cache

import numpy as np
from Bio.SeqUtils.ProtParamData import kd as HYDROPATHY

from hmmgenome.core.jit import kernel
from hmmgenome.genes.prokaryote.network import Inputs
from hmmgenome.genes.prokaryote.orfs import Candidates
from hmmgenome.genes.prokaryote.signals import context_sums, places, with_unknown
from hmmgenome.genes.prokaryote.strands import BASES, Floats, Integers, Singles
from hmmgenome.sequence.alphabet import Codes
from hmmgenome.sequence.genetic_code import genetic_code

_GROUPS = ("ILVMF", "DE", "KR", "C", "P", "ST", "AG", "NQH", "WY")
"""Similar amino acids. From the shares of all twenty, a network would learn to tell the species."""
_SCALES: dict[str, dict[str, float]] = {
    "hydropathy": HYDROPATHY,
    "charge": {"K": 1, "R": 1, "D": -1, "E": -1},
    **{group: dict.fromkeys(group, 1) for group in _GROUPS},
}
_RESIDUES = 150  # are searched for patterns; longer genes are seldom in doubt
_MEMBRANE = 17  # residues of a helix that spans it, and fewer than the shortest gene has
_LAGS = 4  # a strand repeats after two residues, and a helix after three or four
_MOST_CXXC = 2  # which bind one zinc ion


def composition(codon_counts: Floats, table: int) -> Inputs:
    """The shares of the groups of amino acids, and of the bases in third position."""
    groups = {group: _scale(table, group)[:-1] > 0 for group in _GROUPS}
    groups |= {f"third_{letter}": BASES[2] == base for base, letter in enumerate("ACG")}
    scale = 1 / (codon_counts.sum(axis=0) + 1)
    return {name: codon_counts[codons].sum(axis=0) * scale for name, codons in groups.items()}


def patterns(candidates: Candidates, table: int) -> Inputs:
    """What membrane helices, folded chains and metal-binding sites would show."""
    firsts = candidates.frames["best"] + 3
    lengths = np.minimum((candidates.frames["stop"] - firsts) // 3, _RESIDUES)
    found = np.empty((2 + _LAGS, len(firsts)), np.float32)
    scales = _scale(table, "hydropathy"), _scale(table, "C")
    _find_patterns(
        candidates.strands.triplets, firsts, lengths, *scales, np.empty(_RESIDUES), found
    )
    names = ["membrane_helix", "cxxc", *(f"period_{lag + 1}" for lag in range(_LAGS))]
    return dict(zip(names, found, strict=True))


def signal_peptide(context: Codes, table: int) -> Inputs:
    """It has a positive head, and then an uncharged, oily core."""
    head, core, charge = context[places(1, 6)], context[places(7, 20)], _scale(table, "charge")
    return {
        "head_charge": context_sums(head, charge),
        "core_charge": context_sums(core, np.abs(charge)),
        "core_hydropathy": context_sums(core, _scale(table, "hydropathy")),
    }


@cache
def _scale(table: int, name: str) -> Singles:
    """Return the value of each codon's amino acid."""
    residues = genetic_code(table).amino_acids.decode()
    return with_unknown(np.array([_SCALES[name].get(residue, 0) for residue in residues]))


@kernel
def _find_patterns(
    triplets: Codes,
    firsts: Integers,
    lengths: Integers,
    hydropathy: Singles,
    cysteine: Singles,
    profile: Floats,
    found: Singles,
) -> None:
    for k in range(len(firsts)):
        codons, count = triplets[firsts[k] :: 3], lengths[k]
        total, window, oiliest, cxxc = 0.0, 0.0, -np.inf, 0.0
        for i in range(count):
            profile[i] = hydropathy[codons[i]]
            total += profile[i]
            window += profile[i] - (profile[i - _MEMBRANE] if i >= _MEMBRANE else 0.0)
            if i >= _MEMBRANE - 1:
                oiliest = max(oiliest, window)
            if i >= 3:
                cxxc += cysteine[codons[i]] * cysteine[codons[i - 3]]
        found[0, k], found[1, k] = oiliest, min(cxxc, _MOST_CXXC)
        mean = total / count
        for lag in range(1, _LAGS + 1):
            later, product = profile[lag:], 0.0
            for i in range(count - lag):
                product += (profile[i] - mean) * (later[i] - mean)
            found[1 + lag, k] = product / count**0.5

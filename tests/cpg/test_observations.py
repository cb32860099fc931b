import math
import re

import numpy as np
import pytest

from hmmgenome.cpg import observations as obs
from hmmgenome.cpg.observations import observe


def plain_symbols(text):
    """The definition of the symbols, written without regard to speed."""
    text = text.upper()
    cpgs = [match.start() for match in re.finditer("CG", text)]
    around = {p: text[max(p - 5, 0) : p] + text[p + 2 : p + 7] for p in cpgs}

    def space(start, end):
        inside = text[start:end]
        if "N" * 10 in inside:
            return obs.ASSEMBLY_GAP
        expected = (inside.count("C") + inside.count("G") + 2) ** 2 / (4 * (len(inside) + 2))
        rank = np.abs(np.log(obs.EXPECTED) - math.log(expected)).argmin()
        return obs.FIRST_SPACE + 3 * rank + min(inside.count("CA") + inside.count("TG"), 2)

    def cpg(p):
        if not re.fullmatch("[ACGT]{10}", around[p]):
            return obs.UNREADABLE_CPG
        echo = any(0 < abs(p - q) < 1000 and around[q] == around[p] for q in cpgs)
        return 2 * int(around[p][2:8].translate(str.maketrans("ACGT", "0123")), 4) + echo

    symbols, start = [], 0
    for p in cpgs:
        symbols += [space(start, p), cpg(p)]
        start = p + 2
    return [*symbols, space(start, len(text))]


@pytest.mark.parametrize("seed", range(20))
def test_the_kernel_agrees_with_the_definition(seed):
    random = np.random.default_rng(seed)
    words = [*"ACGTacgtR", "CG", "N", "N" * 9, "n" * 10, "GGACTCGTTAGC", "A" * 400]
    weights = np.array([20] * 8 + [1, 4, 1, 1, 1, 3, 1])
    texts = ["".join(random.choice(words, n, p=weights / weights.sum())) for n in (300, 0, 1, 200)]
    texts += ["CG" * 9, "C", "G"]
    symbols, edges = observe([text.encode() for text in texts])
    assert [part.tolist() for part in symbols] == [plain_symbols(text) for text in texts]
    assert edges[symbols.bounds].tolist() == np.cumsum([0, *map(len, texts)]).tolist()


def test_edges_put_each_cpg_on_its_own_two_bases():
    found = observe([b"AACGCGTTTCG"])
    assert found.edges.tolist() == [0, 2, 4, 4, 6, 9, 11, 11]
    assert found.is_cpg.tolist() == [False, True] * 3 + [False]

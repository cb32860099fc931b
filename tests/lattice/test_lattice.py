"""The engine against the enumeration of every parse of small random lattices."""

from itertools import pairwise

import numpy as np
import pytest

from hmmgenome.core.training import baum_welch
from hmmgenome.lattice import TERMINAL, Duration, Grammar, Link, Sites, forward_backward, viterbi

KINDS = 3


def random_grammar(rng):
    durations = [
        Duration(
            int(rng.integers(-4, 3)),
            np.where(rng.random(size) < 0.1, -np.inf, rng.normal(size=size)),
            -np.inf if rng.random() < 0.25 else rng.normal(),
            -rng.random() / 4,
        )
        for size in rng.integers(0, 9, 3)
    ]
    links = [
        Link(outlet, inlet, int(rng.integers(3)), rng.normal())
        for outlet in range(KINDS)
        for inlet in range(KINDS)
        if outlet == inlet or rng.random() < 0.7
    ]
    return Grammar(links, durations)


def random_sites(rng, count=13):
    end = np.sort(rng.integers(0, 30, count))
    inlet, outlet = rng.integers(0, KINDS, (2, count))
    inlet[:2] = outlet[-2:] = TERMINAL
    barrier = rng.integers(0, 90)
    regions = (end > barrier + 3, end > barrier)
    score = np.where(rng.random(count) < 0.05, -np.inf, rng.normal(size=count) * 2)
    return Sites.of(end - rng.integers(0, 6, count), end, score, inlet, outlet, *regions)


def every_parse(grammar, sites):
    """Return {path: log weight}, straight from the definition."""
    parses = {}

    def extend(path, weight):
        j = path[-1]
        if weight == -np.inf:
            return
        if sites.outlet[j] == TERMINAL:
            parses[path] = weight
        for i in range(j + 1, len(sites.score)):
            for link in grammar.links:
                linked = (link.outlet, link.inlet) == (sites.outlet[j], sites.inlet[i])
                if linked and sites.outlet_region[j] == sites.inlet_region[i]:
                    length = sites.begin[i] - sites.end[j]
                    step = link.weight + length_weight(grammar.durations[link.duration], length)
                    extend((*path, i), weight + step + sites.score[i])

    for source in np.flatnonzero(sites.inlet == TERMINAL):
        extend((int(source),), sites.score[source])
    return parses


def length_weight(duration, length):
    index = length - duration.shortest
    if index >= len(duration.table):
        return duration.tail + duration.decay * (index - len(duration.table))
    return duration.table[index] if index >= 0 else -np.inf


@pytest.mark.parametrize("seed", range(150))
def test_agrees_with_enumeration(seed):
    rng = np.random.default_rng(seed)
    grammar, sites = random_grammar(rng), random_sites(rng)
    parses = every_parse(grammar, sites)
    posterior, parse = forward_backward(grammar, sites), viterbi(grammar, sites)
    if not parses:
        assert posterior.log_partition == parse.log_weights[0] == -np.inf
        assert not posterior.sites.any() and not len(parse.path)
        return

    total = np.logaddexp.reduce(list(parses.values()))
    uses, links = np.zeros(len(sites.score)), np.zeros(len(grammar.links))
    lengths = [np.zeros(len(duration.table) + 2) for duration in grammar.durations]
    for path, weight in parses.items():
        chance = np.exp(weight - total)
        uses[list(path)] += chance
        for j, i in pairwise(path):
            link = grammar.link_between[sites.outlet[j], sites.inlet[i]]
            links[link] += chance
            which = grammar.links[link].duration
            duration = grammar.durations[which]
            index = sites.begin[i] - sites.end[j] - duration.shortest
            lengths[which][min(index, len(duration.table))] += chance
            lengths[which][-1] += chance * max(index - len(duration.table), 0)

    assert posterior.log_partition == pytest.approx(total)
    assert posterior.sites == pytest.approx(uses, abs=1e-5)
    assert posterior.links == pytest.approx(links, abs=1e-5)
    for found, expected in zip(posterior.lengths, lengths, strict=True):
        assert [*found.table, found.tail, found.excess] == pytest.approx(expected, abs=1e-4)
    best = max(parses.values())
    assert parse.log_weights[0] == pytest.approx(best)
    assert parses[tuple(parse.path)] == pytest.approx(best)
    chain = (
        posterior.sites[parse.path[-1]] * posterior.steps(parse.path[:-1], parse.path[1:]).prod()
    )
    assert chain == pytest.approx(np.exp(best - total), abs=1e-5)


def test_sequences_in_one_lattice_are_independent():
    rng = np.random.default_rng(1)
    grammar = random_grammar(rng)
    pieces = [random_sites(rng) for _ in range(20)]
    columns = [np.concatenate(column) for column in zip(*pieces, strict=True)][:-1]
    together = forward_backward(grammar, Sites.of(*columns, bounds=13 * np.arange(21)))
    apart = [forward_backward(grammar, piece) for piece in pieces]
    assert together.sites.any()
    assert together.log_partitions.tolist() == [one.log_partition for one in apart]
    assert together.sites.tolist() == np.concatenate([one.sites for one in apart]).tolist()


def chain_of(positions, scores):
    inlet, outlet = np.zeros((2, len(positions)), int)
    inlet[0] = outlet[-1] = TERMINAL
    return Sites.of(positions, positions, scores, inlet, outlet)


def test_ties_give_one_parse():
    grammar = Grammar([Link(0, 0, 0)], [Duration(1, np.array([-np.inf, 0.0, 0.0]))])
    path = viterbi(grammar, chain_of(np.arange(31), np.zeros(31))).path
    assert (path[0], path[-1]) == (0, 30)
    assert set(np.diff(path)) <= {2, 3}


def test_baum_welch_never_lowers_the_objective():
    rng = np.random.default_rng(2)
    sites = chain_of(np.cumsum(rng.integers(1, 6, 2000)), rng.normal(size=2000) * 3)

    def expect(duration):
        posterior = forward_backward(Grammar([Link(0, 0, 0)], [duration]), sites)
        return posterior.log_partition, posterior.lengths[0]

    first = Duration(1, np.log(np.full(8, 0.1)), np.log(0.1), np.log(0.5))
    training = baum_welch(first, expect, lambda _, counts: Duration.from_counts(1, counts), 15, 0)
    assert (np.diff(training.history) > -1e-4).all()
    assert training.history[-1] > training.history[0] + 1
    assert np.exp(training.model.log_weight(np.arange(1, 5000))).sum() == pytest.approx(1)


def test_unknown_kind_is_refused():
    grammar = Grammar([Link(0, 0, 0)], [Duration(0, np.zeros(3))])
    with pytest.raises(ValueError, match="beyond the grammar's 1 kinds"):
        viterbi(grammar, Sites.of([0, 1], [0, 1], [0, 0], [TERMINAL, 0], [5, TERMINAL]))

import re
from dataclasses import replace
from itertools import groupby, product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from hmmgenome import DataError
from hmmgenome.hmm import HMM, Categorical, Gaussian, Network, Precomputed, align, compose
from hmmgenome.hmm.pattern import Pattern

LEVELS = {"low": 0, "mid": 5, "high": 10}
STICKY = HMM([1 / 3] * 3, 0.7 * np.eye(3) + 0.1, Gaussian([0, 5, 10], [1] * 3), LEVELS)
WORDS = {
    "up": HMM.left_to_right(Gaussian([0, 10], [1, 1])),
    "down": HMM.left_to_right(Gaussian([10, 5, 0], [1, 1, 1])),
}


def random_pattern(random, depth):
    if depth == 0:
        text = random.choice(list("abc"))
    else:
        parts = [
            random_pattern(random, random.integers(depth)) for _ in range(random.integers(1, 4))
        ]
        text = f"({random.choice([' ', '|']).join(parts)})"
    return text + random.choice(["", "", "", "", "?", "*", "+", "{2}", "{0,2}", "{1,3}", "{2,}"])


def accepts(pattern, word):
    items, possible = set(), set(pattern.first)
    for label in word:
        items = {item for item in possible if pattern.labels[item] == label}
        possible = set().union(*(pattern.follow[item] for item in items))
    return bool(items & set(pattern.last)) if word else pattern.optional


def test_patterns_mean_what_regular_expressions_do(random):
    words = ["".join(word) for length in range(5) for word in product("abc", repeat=length)]
    for _ in range(150):
        text = random_pattern(random, 2)
        pattern, expression = Pattern(text), re.compile(text.replace(" ", ""))
        assert [accepts(pattern, w) for w in words] == [
            bool(expression.fullmatch(w)) for w in words
        ]


def test_any_text_is_a_pattern_or_a_clear_error(random):
    outcomes = set()
    for _ in range(3000):
        text = "".join(random.choice(list('aaab  (())|?*+{},019"²\n'), random.integers(9)))
        try:
            outcomes.add(bool(Pattern(text).labels))
        except DataError as error:
            outcomes.add(str(error)[:20])
    assert outcomes == {True, "the pattern is wrong"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("low (mid", "a '\\)' is missing"),
        ("low | | mid", "character 7"),
        ("low)", "not expected"),
        ("", "a label"),
        ("low{3,2}", "a count is written"),
        ("(" * 5000 + "low" + ")" * 5000, "at most 50 deep"),
        ("((low{999}){999}){999}", "over 10,000 labels"),
        ("(low?){9000}", "1,000,000 ways"),
        ("low hihg", "did you mean 'high'"),
        ("low mid high low", "at least 4 positions, and the sequence has 3"),
    ],
)
def test_bad_patterns_are_refused(text, message):
    with pytest.raises(DataError, match=message):
        align(STICKY, [0, 5, 10], text)


@pytest.mark.parametrize(
    ("text", "message"),
    [("1 2", "cannot start"), ("0 2", "cannot go from '0' to '2'"), ("0 1", "cannot end")],
)
def test_a_pattern_that_the_model_forbids_says_why(text, message):
    with pytest.raises(DataError, match=message):
        align(HMM.left_to_right(STICKY.emissions), [0, 5, 10], text)


def test_a_sequence_that_the_pattern_cannot_give_is_refused():
    with pytest.raises(DataError, match="probability 0"):
        align(HMM.uniform(Categorical(np.eye(2))), [1, 0], "0 1")


@pytest.mark.parametrize("text", ["a b", "a (b|c) a", "b? (a c)+", "(a|b)* c", "c b? a{1,2}"])
def test_against_every_path(random, random_model, every_path, text):
    model = replace(random_model(4, emissions=Precomputed(4)), labels="abca")
    likelihoods = random.random((5, 4))
    paths, joint = every_path(model, likelihoods)
    expression = re.compile(re.sub("[abc]", r"(\g<0>+)", text).replace(" ", ""))
    joint *= [bool(expression.fullmatch("".join("abca"[s] for s in path))) for path in paths]
    found = align(model, np.log(likelihoods), text)
    assert np.exp(found.log_probability) == pytest.approx(joint.max())
    assert found.states.tolist() == paths[joint.argmax()].tolist()
    runs = [(label, len([*run])) for label, run in groupby("abca"[s] for s in found.states)]
    assert [(s.label, s.end - s.start) for s in found.segments] == runs


def test_the_winning_branches_are_named(random):
    values = random.normal(np.repeat([0, 10, 5, 0], [40_000, 10, 20, 30_000]), 0.1)
    found = Network(STICKY, 'low (mid | "high" (low|mid)) low').align(values)
    assert list(found.segments) == [
        ("low", 0, 40_000, None),
        ("high", 40_000, 40_010, '"high" (low|mid)'),
        ("mid", 40_010, 40_030, "mid"),
        ("low", 40_030, 70_030, None),
    ]
    assert found.branches == ('"high" (low|mid)', "mid")


@pytest.mark.parametrize("text", ["up+ down", "(up|down)+", "up{3} down up?"])
def test_a_repeated_model_has_its_own_boundaries(text):
    found = align(WORDS, [0, 10, 0, 0, 10, 0, 10, 10, 5, 0], text)
    assert [segment[:2] for segment in found.segments] == [
        ("up", 0),
        ("up", 2),
        ("up", 5),
        ("down", 7),
    ]


def test_a_composed_model_is_sampled_and_trained_like_any_other(random):
    network = compose(WORDS, "(up|down)+ up")
    assert network.label_names == ("up", "down")
    utterances = [network.sample(60, random).observations + 1 for _ in range(40)]
    up, down = network.fit(utterances, 10).model.emissions.parts
    assert_allclose(up.means, [1, 11], atol=0.3)
    assert_allclose(down.means, [11, 6, 1], atol=0.4)

import numpy as np
import pytest
from numpy.testing import assert_allclose

from hmmgenome import DataError
from hmmgenome.custom.model import CustomModel
from hmmgenome.formats.own_models import format_model, parse_model, read_own_model
from hmmgenome.sequence.alphabet import encode_iupac

TEXT = """\
states: [no, 1, end]
labels: {1: odd one, end: odd one}
types: {odd one: repeat_region}
start: {no: 1}
final: end
transitions:
  no: {no: 0.999, 1: 1e-3}
  1: [0.33, 0.33, 0.33]
  end: {end: 1}
emissions:
  no: &flat {A: 0.25, C: 0.25, G: 0.25, T: 0.25}
  1:
    A: *flat
    C: [0.4, 0.3, 0, 0.3]
    G: *flat
    T: *flat
    TC: {G: 1}
  end: *flat
"""


def assert_same(one, other):
    assert (one.hmm.states, one.hmm.labels, one.hmm.final, one.types) == (
        other.hmm.states, other.hmm.labels, other.hmm.final, other.types,
    )  # fmt: skip
    assert_allclose(one.hmm.start, other.hmm.start, 1e-5)
    assert_allclose(one.hmm.transitions, other.hmm.transitions, 1e-5)
    assert_allclose(one.emissions.probabilities, other.emissions.probabilities, 1e-5)


def test_every_section_is_read():
    model = parse_model(TEXT)
    assert model.hmm.states == ("no", "1", "end")
    assert model.hmm.label_names == ("no", "odd one")
    assert (model.hmm.final, model.types) == (("end",), {"odd one": "repeat_region"})
    assert_allclose(model.hmm.transitions, [[0.999, 0.001, 0], [1 / 3] * 3, [0, 0, 1]])
    after = model.emissions.probabilities[1].reshape(4, 4, 4)
    assert_allclose(after[:, 1], [[0.4, 0.3, 0, 0.3]] * 3 + [[0, 0, 1, 0]])
    assert parse_model(TEXT + "order: 4").emissions.order == 4


def test_write_then_read_is_the_identity():
    model = parse_model(TEXT)
    assert_same(parse_model(format_model(model)), model)
    assert_same(CustomModel.from_data(model.to_data()), model)


def test_a_file_from_windows(tmp_path):
    path = tmp_path / "model.txt"
    path.write_bytes(b"\xef\xbb\xbf" + TEXT.replace("\n", "\r\n").encode())
    assert_same(read_own_model(path), parse_model(TEXT))
    path.write_text(TEXT, "utf-16")
    with pytest.raises(DataError, match=r"model\.txt: the file is UTF-16"):
        read_own_model(path)


def test_an_iupac_code_stands_for_its_bases():
    hmm = parse_model("{states: [s], transitions: {s: [1]}, emissions: {s: [.1, .2, .3, .4]}}").hmm
    scores = hmm.log_likelihoods(encode_iupac(b"aCRYSWKMBDHVN")[:, None])
    assert_allclose(np.exp(scores) * 10, [1, 2, 4, 6, 5, 5, 7, 3, 9, 8, 7, 6, 10])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("transitions:", "transition:", "line 6: .* did you mean 'transitions'"),
        ("no: 0.999", "no: 0.9", "line 7: the transitions of 'no' sum to 0.901"),
        ("no: 0.999", "no: 0,999", "line 7: '999' has no value.*decimals with a point"),
        ("no: 0.999", "no:0.999", "line 7: .*space after each colon"),
        ("no: 0.999", "no: 99.9%", "line 7: '99.9%' is not a probability"),
        ("no: 0.999", "no: nan", "line 7: 'nan' is not a probability"),
        ("  end: {end: 1}", "  no: {end: 1}", "line 9: the state 'no' is given twice"),
        ("  end: {end: 1}\n", "", "the state 'end' has no transitions"),
        ("  end: {end: 1}", "\tend: {end: 1}", "line 9: this is not valid YAML"),
        ("0.33, 0.33, 0.33", "0.5, 0.5", "line 8: .* 2 numbers, for 3 states"),
        ("[no, 1, end]", "[no, 1, no]", "line 1: the state 'no' is listed twice"),
        ("[no, 1, end]", "no, 1, end", r"line 1: expected a list .*\[one, two\]"),
        ("final: end", "final: [ends]", "line 5: unknown state 'ends'"),
        ("    G: *flat\n", "", "no emissions after AG"),
        ("TC:", "TN:", "line 17: a context is"),
        ("{G: 1}", "{X: 1}", "line 17: unknown base 'X'"),
        ("final: end", "order: 1", "line 5: the order must be a whole number from 2 to 8"),
        ("final: end", "final: &loop [*loop]", "line 5: expected a single name"),
        ("final: end", "final: " + "[" * 2000, "nested too deeply"),
        ("[no, 1, end]", str(list(range(5000))), "the limit is 4,096"),
        (TEXT, ">chr1\nACGT\n", "not valid YAML"),
        (TEXT, "", "this is not a model"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named(old, new, message):
    with pytest.raises(DataError, match=message):
        parse_model(TEXT.replace(old, new))


def test_a_small_file_cannot_ask_for_a_huge_table():
    states = [f"s{number}" for number in range(100)]
    rows = "".join(f"  {state}: *row\n" for state in states[1:])
    text = (
        f"order: 8\nstates: {states}\n"
        f"transitions:\n  s0: &row {{s0: 1}}\n{rows}"
        f"emissions:\n  s0: &bases {{A: 1}}\n{rows.replace('row', 'bases')}"
    )
    with pytest.raises(DataError, match="states times 4\\^order"):
        parse_model(text)


def test_a_damaged_file_gives_a_model_or_a_clear_error():
    random, outcomes = np.random.default_rng(0), set()
    for _ in range(1500):
        letters = list(TEXT)
        for at in random.integers(len(letters), size=random.integers(1, 4)):
            letters[at] = random.choice(["", "", *"{}[]:,&*!|>'\"%-?#\\\n\t\x07 0A", "\n---\n"])
        try:
            hmm = parse_model("".join(letters)).hmm
            outcomes.add(hmm.log_likelihood(encode_iupac(b"ACGTN")) <= 0)
        except DataError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}

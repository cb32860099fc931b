"""A part-of-speech tagger: `python examples/tagger.py FOLDER`.

The folder holds train.tsv.xz and test.tsv.xz, with a word and its tag on each line and an empty
line after each sentence. A state is a tag, or a tag of one of the commonest words: 'to' and 'of'
are followed by different things. Rare and new words are judged by their shape and ending.
"""

import lzma
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from hmmgenome.hmm import HMM, Precomputed, Sequences

COMMON_WORDS = 200
RARE = 5  # Words seen this often or less resemble those never seen.
LONGEST_ENDING = 5
# How many observations each more general estimate is worth. These were chosen on dev.tsv.xz.
TAGS_WEIGHT, ENDING_WEIGHT, GUESS_WEIGHT, ANY_CASE_WEIGHT = 100, 8, 0.5, 1

Sentence = list[tuple[str, str]]


def read(path: Path) -> list[Sentence]:
    blocks = lzma.decompress(path.read_bytes()).decode().strip().split("\n\n")
    return [re.findall(r"(.+)\t(.+)", block) for block in blocks]


def clues(word: str, first: bool) -> list[str]:
    """Describe a word ever more closely: 'Xx', then 'Xx s', 'Xx ms' and so on for 'Adams'."""
    shape = re.sub(r"\d+", "9", re.sub("[a-z]+", "x", re.sub("[A-Z]+", "X", word)))[:4]
    shape += "^" * (first and word[0].isupper())
    return [shape, *(f"{shape} {word[-n:]}" for n in range(1, min(len(word), LONGEST_ENDING) + 1))]


def blend(counts: np.ndarray, general: np.ndarray, weight: float) -> np.ndarray:
    return (counts + weight * general) / (counts.sum() + weight)


def counted(prior: HMM, paths: list[list[str]], strength: float) -> HMM:
    """Count the starts and transitions of known paths. The observations play no part."""
    lengths = [len(path) for path in paths]
    blank = Sequences.from_lengths(np.broadcast_to(0.0, (sum(lengths), prior.n_states)), lengths)
    return prior.count(blank, paths, prior_strength=strength, frozen=["emissions"])


class Tagger:
    def __init__(self, sentences: list[Sentence]) -> None:
        pairs = [pair for sentence in sentences for pair in sentence]
        self.tags = sorted({tag for _, tag in pairs})
        self.seen = Counter(word.lower() for word, _ in pairs)
        self.common = {word for word, _ in self.seen.most_common(COMMON_WORDS)}
        uses = Counter(self.state(word, tag) for word, tag in pairs)
        self.states = sorted(uses)
        self.tag_of = np.array([self.tags.index(state.split()[0]) for state in self.states])
        self.word_of = np.array([state.partition(" ")[2] for state in self.states])
        self.shares = np.array([uses[state] for state in self.states]) / len(pairs)
        self.counts = self.count_words(sentences)
        self.model = self.count_transitions(sentences)

    def state(self, word: str, tag: str) -> str:
        return f"{tag} {word.lower()}" if word.lower() in self.common else tag

    def count_words(self, sentences: list[Sentence]) -> dict[tuple[str, str], np.ndarray]:
        counts: dict[tuple[str, str], np.ndarray] = defaultdict(lambda: np.zeros(len(self.tags)))
        for sentence in sentences:
            for position, (word, tag) in enumerate(sentence):
                keys = [("word", word), ("any case", word.lower())]
                if self.seen[word.lower()] <= RARE:
                    keys += [("clue", clue) for clue in ["", *clues(word, position == 0)]]
                for key in keys:
                    counts[key][self.tags.index(tag)] += 1
        return counts

    def count_transitions(self, sentences: list[Sentence]) -> HMM:
        """Count plain tags first, and let that model be the prior of the one with words."""
        tags = [[tag for _, tag in sentence] for sentence in sentences]
        plain = counted(HMM.uniform(Precomputed(len(self.tags)), self.tags), tags, strength=1)
        within_tag = self.shares / np.bincount(self.tag_of, self.shares)[self.tag_of]
        general = HMM(
            plain.start[self.tag_of] * within_tag,
            plain.transitions[np.ix_(self.tag_of, self.tag_of)] * within_tag,
            Precomputed(len(self.states)),
            self.states,
        )
        paths = [[self.state(*pair) for pair in sentence] for sentence in sentences]
        return counted(general, paths, TAGS_WEIGHT)

    def likelihoods(self, word: str, first: bool) -> np.ndarray:
        """Return P(word | state) but for a factor, as P(state | word) / P(state)."""
        guess = self.counts["clue", ""] / self.counts["clue", ""].sum()
        for clue in clues(word, first):
            guess = blend(self.counts["clue", clue], guess, ENDING_WEIGHT)
        guess = blend(self.counts["any case", word.lower()], guess, GUESS_WEIGHT)
        guess = blend(self.counts["word", word], guess, ANY_CASE_WEIGHT)
        fits = self.word_of == (word.lower() if word.lower() in self.common else "")
        return guess[self.tag_of] * fits / self.shares

    def tag(self, words: list[str]) -> list[str]:
        with np.errstate(divide="ignore"):
            scores = np.log([self.likelihoods(word, n == 0) for n, word in enumerate(words)])
        return [self.tags[tag] for tag in self.tag_of[self.model.viterbi(scores).states]]


def main(folder: Path, part: str = "test") -> None:
    training = read(folder / "train.tsv.xz")
    tagger, known = Tagger(training), {word for sentence in training for word, _ in sentence}
    results = [
        (word in known, tag == found)
        for sentence in read(folder / f"{part}.tsv.xz")
        for (word, tag), found in zip(sentence, tagger.tag([w for w, _ in sentence]), strict=True)
    ]
    is_known, is_right = np.array(results).T
    print(f"known words: {is_right[is_known].mean():.2%}")
    print(f"new words: {is_right[~is_known].mean():.2%}")
    print(f"overall: {is_right.mean():.2%}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))

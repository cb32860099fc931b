"""Recognise stretched, noisy "words" of feature vectors, then align an utterance.

Each sound is a point in three dimensions, held for a varying time. Each word gets a left-to-right
Gaussian model, trained from examples whose sounds are not marked.
"""

import numpy as np

from hmmgenome.hmm import HMM, Gaussian, align, recognise

WORDS = {
    "say": "s ei",
    "tomayto": "t o m ei t o",
    "tomahto": "t o m ah t o",
    "potato": "p o t ei t o",
    "please": "p l ee z",
}
NOISE = 0.6

random = np.random.default_rng(1)
sounds = {sound: random.normal(0, 2, 3) for sound in sorted(set(" ".join(WORDS.values()).split()))}


def speak(word: str) -> np.ndarray:
    points = [sounds[sound] for sound in WORDS[word].split()]
    return random.normal(np.repeat(points, random.integers(3, 12, len(points)), axis=0), NOISE)


def train(word: str) -> HMM:
    examples = [speak(word) for _ in range(20)]
    emissions = Gaussian.initial(examples, len(WORDS[word].split()), in_order=True)
    return HMM.left_to_right(emissions).fit(examples).model


models = {word: train(word) for word in WORDS}

spoken = [word for word in WORDS for _ in range(40)]
heard = recognise(models, [speak(word) for word in spoken]).best
print(f"recognised {np.sum(np.array(heard) == spoken)} of {len(spoken)} words")

parts = [speak(word) for word in ["say", "tomahto", "please"]]
alignment = align(models, np.concatenate(parts), "say (tomayto|tomahto) please?")
print("pronunciation:", *alignment.branches)
for segment, end in zip(alignment.segments, np.cumsum([len(part) for part in parts]), strict=True):
    print(f"{segment.label} ends at frame {segment.end}, truly at {end}")

"""The three classic problems, for a patient who is healthy or has a fever."""

import math

from hmmgenome.hmm import HMM, Categorical

FEELINGS = ["normal", "cold", "dizzy"]

patient = HMM(
    states=["healthy", "fever"],
    start=[0.6, 0.4],
    transitions=[[0.7, 0.3], [0.4, 0.6]],
    emissions=Categorical([[0.5, 0.4, 0.1], [0.1, 0.3, 0.6]]),
)
days = [FEELINGS.index(feeling) for feeling in ["normal", "cold", "dizzy"]]

print("1. Evaluation: how probable are these three days?")
print(f"   {math.exp(patient.log_likelihood(days)):.5f}")

print("2. Decoding: how was the patient?")
for path in patient.best_paths(days, 3):
    names = " ".join(patient.states[state] for state in path.states)
    print(f"   {math.exp(path.log_probability):.5f} {names}")
print("   chance of fever by day:", patient.posteriors(days)[:, patient.index("fever")].round(2))

print("3. Learning: can a rough guess find the model from diaries of feelings alone?")
diaries = [patient.sample(365, seed).observations for seed in range(300)]
guess = HMM.uniform(Categorical([[0.4, 0.4, 0.2], [0.2, 0.4, 0.4]]), patient.states)
result = guess.fit(diaries, max_iterations=1000)
print(f"   {result.stop_reason} after {len(result.history)} iterations")
print("   transitions:", result.model.transitions.round(1).tolist())
print("   emissions:", result.model.emissions.probabilities.round(1).tolist())

# The artificial DS4 of the StatBicRM paper, which gives its size but no generator. `shift: 0` is pure noise.
simulate: {genes: 30000, samples: [100, 100], shifted: 0.03, shift: 0.5, seed: 0}
case: experimental
cv: {protocols: [nested, published]}
weka: {genes: null}

# Two acute leukaemias: Golub et al. 1999, Science 286:531.
url: https://raw.githubusercontent.com/ShahadAlkamli/FNRO-Algorithm/917865ffd49530c31de0c22d0ebe94b7b5b145c0/Datasets/Lek1.arff
sha256: c47a6983ce107c067485bc28c4a679a0176eb251a5d1340bb9577b44367a6cb0
mirror_path: arff/Lek1.arff
samples: ../../resources/splits/leukaemia.tsv  # the training and test sets of the study
platform: GPL80
case: AML
expect: {ALL: 47, AML: 25}

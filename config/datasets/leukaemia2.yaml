# The samples of leukaemia1, with ALL split by lineage: Golub et al. 1999, Science 286:531.
url: https://raw.githubusercontent.com/ShahadAlkamli/FNRO-Algorithm/917865ffd49530c31de0c22d0ebe94b7b5b145c0/Datasets/Lek2.arff
sha256: 3d282c556f286f443839aab52fe4a8f489cd5c5726e00891050fa880948ed238
mirror_path: arff/Lek2.arff
samples: ../../resources/splits/leukaemia.tsv  # the training and test sets of the study
platform: GPL80
case: AML
expect: {B-cell: 38, T-cell: 9, AML: 25}

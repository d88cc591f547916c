# Small round blue cell tumours: Khan et al. 2001, Nature Medicine 7:673.
url: https://raw.githubusercontent.com/ShahadAlkamli/FNRO-Algorithm/917865ffd49530c31de0c22d0ebe94b7b5b145c0/Datasets/SRBCT.arff
sha256: 4055da3583276f8a5c7fa9e4c167bbbe126a618e6c0907ae96f171a114b1b954
mirror_path: arff/SRBCT.arff
samples: ../../resources/splits/srbct.tsv  # the training and test sets of the study
classes: {EWS: 1, BL: 2, NB: 3, RMS: 4}
case: EWS
expect: {EWS: 29, BL: 11, NB: 18, RMS: 25}

# Three lymphoid cancers, with missing values: Alizadeh et al. 2000, Nature 403:503.
url: https://raw.githubusercontent.com/ShahadAlkamli/FNRO-Algorithm/917865ffd49530c31de0c22d0ebe94b7b5b145c0/Datasets/Lym.arff
sha256: d4ee51e310bb904c98366a5127352b1e907c80035aab32d9f4ab943dbc9c4344
mirror_path: arff/Lym.arff
case: DLBCL
expect: {DLBCL: 46, FL: 9, CLL: 11}

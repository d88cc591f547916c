# Lung adenocarcinomas and normal lung: Beer et al. 2002, Nature Medicine 8:816.
url: https://raw.githubusercontent.com/ShahadAlkamli/FNRO-Algorithm/917865ffd49530c31de0c22d0ebe94b7b5b145c0/Datasets/LungM.arff
sha256: 8b1b69caf916bfc29f6ee7c81e6e482df1f8f264d760d71fa1252710a020e4e9
mirror_path: arff/LungM.arff
platform: GPL80
case: Tumor
expect: {Tumor: 86, Normal: 10}

# Colon tumours and normal tissue: Alon et al. 1999, PNAS 96:6745.
url: https://raw.githubusercontent.com/ShahadAlkamli/FNRO-Algorithm/917865ffd49530c31de0c22d0ebe94b7b5b145c0/Datasets/Colon.arff
sha256: d704abe29d4ef856b4bf4ee8b86e2d8788c13c4c03378fba75294fd50fb00f90
mirror_path: arff/Colon.arff
case: Tumor
expect: {Tumor: 40, Normal: 22}

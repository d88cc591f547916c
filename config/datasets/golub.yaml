# The bundled example: the training set of Golub et al. 1999, Science 286:531. It needs no network.
matrix: ../../resources/golub/expression.tsv.gz
samples: ../../resources/golub/samples.tsv
symbols: ../../resources/golub/symbols.tsv
class_from: class
case: AML
expect: {ALL: 27, AML: 11}
enrichment:
  gene_sets:
    - ../../resources/golub/go_bp.gmt.gz
    - ../../resources/golub/go_cc.gmt.gz
    - ../../resources/golub/go_mf.gmt.gz

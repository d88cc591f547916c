# Leukaemias with and without MLL translocations: Armstrong et al. 2002, Nature Genetics 30:41.
url: https://raw.githubusercontent.com/qq972984605/HOC/deb8ece9e36daa65a04d4b50f62a21949cb1fbf3/MLL.csv
sha256: 3cf331c999659663058377a218f5b80b58022f4c748a255ac77bad6436fceacd
mirror_path: mll/MLL.csv.gz
class_from: class
classes: {ALL: 1, MLL: 2, AML: 3}
case: MLL
expect: {ALL: 24, MLL: 20, AML: 28}

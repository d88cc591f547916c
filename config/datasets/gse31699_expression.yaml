# Uterine leiomyoma and myometrium, expression: DS2 of the StatBicRM paper.
# This has not been run against GEO, and the labels are a guess. If it is wrong, reading stops and lists
# the fields. If one of them names the patient, set `group_from`, as the samples are paired.
geo: GSE31699
platform: GPL6947
kind: expression
class_from: source
classes:
  leiomyoma: {pattern: '^(?!.*myometri).*(leiomyoma|fibroid)'}
  myometrium: {pattern: myometri}
case: leiomyoma
expect: {leiomyoma: 16, myometrium: 16}
methylation: gse31699_methylation
cv: {protocols: [nested, published]}
weka: {genes: null}

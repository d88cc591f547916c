# Uterine leiomyoma and myometrium, methylation: DS3 of the StatBicRM paper.
# This has not been run against GEO, and the labels are a guess. If it is wrong, reading stops and lists
# the fields. If one of them names the patient, set `group_from`, as the samples are paired.
geo: GSE31699
platform: GPL8490
kind: methylation
class_from: source
classes:
  leiomyoma: {pattern: '^(?!.*myometri).*(leiomyoma|fibroid)'}
  myometrium: {pattern: myometri}
case: leiomyoma
expect: {leiomyoma: 18, myometrium: 18}
cv: {protocols: [nested, published]}
weka: {genes: null}

# Two kinds of non-small cell lung cancer: DS1 of the StatBicRM paper.
geo: GSE10245
class_from: disease state
classes: {AC: adenocarcinoma, SCC: squamous cell carcinoma}
case: AC
expect: {AC: 40, SCC: 18}
statbicrm: {p_value: 0.0001}
cv: {protocols: [nested, published]}
weka: {genes: null}

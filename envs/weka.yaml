# Java for the Weka comparators. conda-forge has no Weka: put the jar of Weka 3.6 beside this file, as
# weka.jar, or name it in the config.
channels: [conda-forge]
dependencies:
  - openjdk >=11

type: default
time: 1s
memory: 256m
checker: chk.cc
subtasks:
  - score: 100
    n_cases: 3

type: interactive
time: 1s
memory: 256m
interactor: interactor.cc
subtasks:
  - score: 100
    n_cases: 3

# Simulated cases in the form of Moreno-Sanfélix, Gragera-Peña and Jaramillo-Morán (2026).
# To study your own rulings, replace the input and remove `simulated`, `about` and `least_identical`.
kind: responsibility
title: Responsibility in simulated pedestrian crashes
seed: 2026
unit: cases
simulated: Simulated cases, not real rulings.
about: >-
  The cases are simulated. Their 14 variables, five categories, class sizes and two sources follow
  Moreno-Sanfélix, Gragera-Peña and Jaramillo-Morán (2026), whose own cases were not available. How
  often each fact occurs is made up, and so is the rule that assigns the categories. Each fault earns
  points against the driver or the pedestrian, most of all for being away from a crossing, and
  noise stands for facts that were not recorded. Cases are ranked by their points and cut into the five
  categories. Errors are then planted: for each two categories, one random pair of cases swap their
  rulings. The source of a case is drawn at random, so the sources differ only by chance.
limits:
  - >-
    The simulated rule adds points, which suits the linear models and the network better than the trees.
    The ranking of the models says nothing about how they would rank on real rulings.
inputs:
  cases: {example: responsibility, path: cases.csv, source: Simulated by crashstats}
id_column: case
source_column: source
least_identical: 1 # made-up cases need no protection

outcome:
  column: category
  label: Category of responsibility
  classes: {A: [A], C: [C], E: [E], D: [D], B: [B]} # by the pedestrian's share, so ranks mean something
shares: # the paper's Table 3
  A: {Driver: 100, Pedestrian: 0}
  B: {Driver: 0, Pedestrian: 100}
  C: {Driver: 75, Pedestrian: 25}
  D: {Driver: 25, Pedestrian: 75}
  E: {Driver: 50, Pedestrian: 50}

variables: # the paper's Table 2; the first level is the one without fault
  H-1: {label: Driver's attention, group: Human, levels: {Attentive: [1], Inattentive: [0]}}
  H-2: {label: Driver's reaction time, group: Human, levels: {Normal: [1], Slow: [0]}}
  H-3: {label: Driver's alcohol, group: Human, levels: {Within limit: [1], Over limit: [0]}}
  H-4: {label: Driver's drugs, group: Human, levels: {Absent: [1], Present: [0]}}
  H-5: {label: Pedestrian's alcohol, group: Human, levels: {Within limit: [1], Over limit: [0]}}
  H-6: {label: Pedestrian's drugs, group: Human, levels: {Absent: [1], Present: [0]}}
  T-1: {label: Vehicle inspection, group: Technological, levels: {Current: [0], Expired: [1]}}
  T-2: {label: Clothing visibility, group: Technological, levels: {High: [1], Low: [0]}}
  S-1: {label: Location, group: Structural, levels: {At a crossing: [1], Elsewhere: [0]}}
  S-2: {label: Lighting, group: Structural, levels: {Good: [1], Poor: [0]}}
  N-1: {label: Driving licence, group: Normative, levels: {Current: [0], Expired or none: [1]}}
  N-2: {label: Speed, group: Normative, levels: {Within limit: [1], Over limit: [0]}}
  N-3: {label: Driver's phone, group: Normative, levels: {Not in use: [1], In use: [0]}}
  N-4: {label: Pedestrian's phone or headphones, group: Normative, levels: {Not in use: [0], In use: [1]}}

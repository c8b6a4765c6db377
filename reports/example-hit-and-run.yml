kind: contributors
title: Contributors to hit-and-run crashes, on rows rebuilt from published counts
seed: 2021
simulated: >-
  Made-up rows, rebuilt from Table 3 of Han et al. (2025). Only results on one variable at a time
  are the paper's.
about: >-
  The rows were rebuilt from the counts in Table 3 of Han et al. (2025), which describes crashes
  in the 2021 Crash Report Sampling System. Each variable has exactly the printed counts among
  hit-and-run crashes and among the rest, and was shuffled independently within those two groups.
  Counts, rates, Spearman correlations and crude odds ratios therefore follow from the paper's
  table. Adjusted odds ratios, importance, interactions and model scores show the method at work,
  and say nothing about real crashes. Levels carry the paper's labels.
limits:
  - >-
    The paper's counts for road surface sum to 810 fewer than its total. The rebuilt rows leave
    those 810 unknown, and none of them is a hit-and-run. That is an artefact of the rebuilding,
    not a finding. Road surface is also the one variable whose Spearman coefficient in the paper's
    Table 1 does not follow from its Table 3.
  - >-
    Some of the paper's labels may not describe its codes. In NHTSA's 2021 accident file, the count
    that it prints for "Lighted" is that of crashes in unlit darkness, at dawn or dusk, or in other
    or unknown lighting; and NHTSA records speed limits in mph, not km/h.
  - >-
    The authors deposited their data (doi:10.6084/m9.figshare.27178305). It was not examined here,
    and could confirm or refute these readings.

inputs:
  crashes:
    example: hit_and_run
    path: crashes.csv
    source: Rebuilt from Table 3 of Han et al. (2025), doi:10.1371/journal.pone.0314939

outcome:
  column: HR
  label: Hit-and-run
  classes: {Stayed: [0], Hit-and-run: [1]}
  event: 1

# The paper's Table 1 ranks every variable by its codes, whether or not they have an order.
analyses:
  papers_table_1: {use: spearman, ordered: true}

# Levels are in the order of the paper's codes, which fixes the sign of each Spearman coefficient.
variables:
  WD:
    label: Day of week
    group: Crash
    levels: {Weekday: [0], Weekend: [1]}
  H:
    label: Hour
    group: Crash
    levels: {"06:00–17:59": [0], "18:00–05:59": [1]}
  M:
    label: Month
    group: Crash
    levels: {Mar–May: [1], Jun–Aug: [2], Sep–Nov: [3], Dec–Feb: [4]}
  AT:
    label: Crash type
    group: Crash
    levels: {Rollover: [0], Rear-end: [1], Frontal: [2], Lateral: [3]}
  A:
    label: Age
    group: Driver
    levels: {Under 15: [0], 16 or over: [1]}
  S:
    label: Sex
    group: Driver
    levels: {Male: [0], Female: [1]}
  I:
    label: Injury
    group: Driver
    ordered: true
    levels: {No injury: [0], Minor: [1], Light: [2], Severe: [3], Fatal: [4]}
  VA:
    label: Drinking
    group: Driver
    levels: {No alcohol: [0], Alcohol: [1]}
  C:
    label: Cargo body type
    group: Vehicle
    levels: {Passenger vehicle: [0], Truck: [1]}
  SU:
    label: Special use
    group: Vehicle
    levels: {Private: [0], Public or commercial: [1]}
  VL:
    label: Speed limit
    group: Road
    levels: {No restriction: [0], 5–30 km/h: [1], 31–50 km/h: [2], 51–120 km/h: [3]}
  VC:
    label: Road surface
    group: Road
    levels: {Wet or slippery: [0], Dry: [1]}
  RR:
    label: Relation to road
    group: Road
    levels: {Outside roadway: [0], On roadway: [1]}
  WT:
    label: Weather
    group: Environment
    levels: {Sunny: [0], Rain or snow: [1]}
  L:
    label: Light
    group: Environment
    levels: {Lighted: [0], Not lighted: [1]}

kind: contributors
title: Hit-and-run crashes in the United States, 2018
seed: 2018
about: >-
  The Crash Report Sampling System (CRSS) is NHTSA's probability sample of police-reported crashes.
  This study uses its auxiliary accident and vehicle files for the whole of 2018. The outcome is
  whether any driver in the crash fled, and vehicle variables describe vehicle 1. The files have
  weights but not the sample's strata and clusters, so every variance from the weights alone is
  multiplied by a design effect of 4.3. That figure was measured on the 2020 and 2021 accident
  files, which have the full design. It is the median ratio of the full-design variance to the
  weights-only variance, over the rates of injury, serious injury and alcohol involvement in each
  level of seven crash and road variables.
limits:
  - >-
    The design effect is borrowed from other years and other outcomes, and one figure stands for
    all estimates. On the same files the median ratio was 1.9 for crude log odds ratios, whose
    intervals here are therefore likely to be too wide. It was 10.1 for overall rates, whose
    intervals are likely to be too narrow.
  - >-
    The auxiliary files hardly ever mark a value as unknown, so most gaps appear to have been filled
    by NHTSA's imputation. Little is recorded of a driver or vehicle that fled. Associations with
    driver age and with the vehicle may therefore reflect the imputation, and "other light truck"
    may often mean a vehicle that was only glimpsed.
  - >-
    Vehicle 1 is not always the vehicle that fled. Some crashes have no vehicle 1 in the vehicle
    file. They are kept, with every vehicle variable unknown, so the adjusted model can estimate
    only one of those unknown levels.

inputs:
  crashes:
    path: nhtsa/crss2018/ACC_AUX.csv
    sha256: 03f6942b213faf48a0346e6bbefebdfed2fd2ff67a6da522146a26b8fccabaf0
    source: NHTSA, Crash Report Sampling System 2018, auxiliary accident file
  vehicles:
    path: nhtsa/crss2018/VEH_AUX.csv
    sha256: 79ba8b74e44c70bee4adf8c121bf16f6afedb7a23303986797b3cccab7a2993d
    source: NHTSA, Crash Report Sampling System 2018, auxiliary vehicle file

sql: |
  select crashes.*, A_BODY, A_MOD_YR, A_IMP1
  from crashes
  left join vehicles on vehicles.CASENUM = crashes.CASENUM and VEH_NO = 1

outcome:
  column: A_HR
  label: Hit-and-run
  classes: {Stayed: [2], Hit-and-run: [1]}
  event: 1

design: {weights: WEIGHT, design_effect: 4.3}

variables:
  A_TOD:
    label: Time of day
    group: Crash
    levels: {Day: [1], Night: [2]}
    unknown: [3]
  A_DOW:
    label: Day of week
    group: Crash
    levels: {Weekday: [1], Weekend: [2]}
    unknown: [3]
  A_MANCOL:
    label: Collision type
    group: Crash
    levels:
      Rear-end: [2]
      Angle: [4]
      Head-on: [3]
      Sideswipe: [5]
      No second moving vehicle: [1]
      Other: [6]
    unknown: [7]
  A_CRAINJ:
    label: Severity
    group: Crash
    levels: {Damage only: [3], Injury: [2], Fatal or other: [4]}
  A_PED:
    label: Pedestrian
    group: People
    levels: {Not involved: [2], Involved: [1]}
  A_PEDAL:
    label: Cyclist
    group: People
    levels: {Not involved: [2], Involved: [1]}
  A_D16_24:
    label: Driver aged 16–24
    group: People
    levels: {Not involved: [2], Involved: [1]}
  A_D65PLS:
    label: Driver aged 65 or over
    group: People
    levels: {Not involved: [2], Involved: [1]}
  A_SPCRA:
    label: Speeding driver
    group: People
    levels: {Not involved: [2], Involved: [1]}
  A_BODY:
    label: Body type
    group: Vehicle 1
    levels:
      Car: [1]
      Utility vehicle: [3]
      Pickup: [2]
      Van: [4]
      Other light truck: [5]
      Large truck: [6]
      Bus: [8]
      Motorcycle: [7]
      Other or unknown type: [9]
  A_MOD_YR:
    label: Model year
    group: Vehicle 1
    levels:
      2014 or later: {from: 2014, to: 2019}
      2009–2013: {from: 2009, to: 2013}
      2004–2008: {from: 2004, to: 2008}
      Before 2004: {below: 2004}
  A_IMP1:
    label: First impact
    group: Vehicle 1
    levels: {Front: [2], Rear: [4], Left: [5], Right: [3], Other: [6], No collision: [1]}
    unknown: [7]
  A_RELRD:
    label: Relation to road
    group: Road
    levels: {Roadway: [1], Shoulder: [2], Median: [3], Off the road: [4, 5], Other or unknown place: [6]}
  A_JUNC:
    label: Junction
    group: Road
    levels: {Not at a junction: [2], At a junction: [1], Other: [3]}
    unknown: [4]
  A_INTER:
    label: Road class
    group: Road
    levels: {Not interstate: [2], Interstate: [1]}
    unknown: [3]

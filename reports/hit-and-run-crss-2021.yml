kind: contributors
title: Hit-and-run crashes in the United States, 2021
seed: 2021
about: >-
  The Crash Report Sampling System (CRSS) is NHTSA's probability sample of police-reported crashes.
  This study takes the 15 variables of Han et al. (2025) from the full 2021 release, with one row a
  crash. The outcome is whether the driver of vehicle 1 fled, and driver and vehicle variables
  describe that driver and vehicle. Values are as the police reported them, not as NHTSA imputed
  them, and unknown is never merged into a real level. Intervals follow the sample's strata,
  clusters and weights.
limits:
  - >-
    The paper does not give its NHTSA codes. Those of its day, hour, month, relation to road,
    weather and light were recovered exactly: they give its counts on the 2021 accident file. Those
    of its driver, vehicle, speed limit and surface variables, and its outcome, are inferred from
    its labels and from the size of its counts. Its crash type could not be worked out, so the
    sensitivity run keeps the one used here.
  - >-
    The authors deposited their data (doi:10.6084/m9.figshare.27178305). It was not examined here,
    and could confirm or refute these readings.

inputs:
  crashes:
    path: nhtsa/crss2021/CRSS2021CSV.zip
    layout: nhtsa
    url: https://static.nhtsa.gov/nhtsa/downloads/CRSS/2021/CRSS2021CSV.zip
    sha256: 96de94779eb3c6085fc9c776a7575f089df9c77d76c97623a9f921255a32dc95
    source: NHTSA, Crash Report Sampling System 2021

exclude:
  - {where: MAX_SEV = 8, reason: No person involved}

outcome:
  column: HIT_RUN
  label: Hit-and-run
  classes: {Stayed: [0], Hit-and-run: [1]}
  event: 1
  unknown: [9]
  blank: drop # no vehicle 1

design: {weights: WEIGHT, strata: PSUSTRAT, clusters: PSU_VAR}

variables:
  DAY_WEEK: &day
    label: Day of week
    group: Crash
    levels: {Weekday: {from: 2, to: 6}, Weekend: [1, 7]}
    unknown: [9]
  HOUR: &hour
    label: Hour
    group: Crash
    levels:
      "06:00–17:59": {from: 6, to: 17}
      "18:00–05:59": [{from: 18, to: 23}, {from: 0, to: 5}]
    unknown: [99]
  MONTH: &month
    label: Month
    group: Crash
    levels: {Mar–May: [3, 4, 5], Jun–Aug: [6, 7, 8], Sep–Nov: [9, 10, 11], Dec–Feb: [12, 1, 2]}
  ACC_TYPE: &crash_type
    label: Crash type
    group: Crash
    levels:
      Rear-end: {from: 20, to: 43}
      Sideswipe: {from: 44, to: 49}
      Opposite direction: {from: 50, to: 67}
      Turning or crossing: {from: 68, to: 91}
      Left the road: {from: 1, to: 10}
      Pedestrian or animal: [13]
      Parked vehicle or object: [11, 12, {from: 14, to: 16}]
      Other: [0, 92, 93, 98]
    unknown: [99]
  AGE:
    label: Age
    group: Driver
    levels:
      25–64: {from: 25, to: 64}
      Under 16: {below: 16}
      16–24: {from: 16, to: 24}
      65 or over: {from: 65, to: 120}
    unknown: [998, 999]
  SEX:
    label: Sex
    group: Driver
    levels: {Male: [1], Female: [2]}
    unknown: [8, 9]
  INJ_SEV:
    label: Injury
    group: Driver
    ordered: true
    levels: {No injury: [0], Possible: [1], Minor: [2], Serious: [3], Fatal: [4]}
    unknown: [5, 6, 9] # injured, but not known how badly; died before the crash; not known
  VEH_ALCH:
    label: Drinking
    group: Driver
    levels: {No alcohol: [2], Alcohol: [1]}
    unknown: [8, 9] # no driver; not known
  CARGO_BT:
    label: Cargo body
    group: Vehicle
    levels: {Not a truck or bus: [0], Truck or bus: [{from: 1, to: 12}, 22, 96, 97, 98]}
    unknown: [99]
  SPEC_USE:
    label: Special use
    group: Vehicle
    levels: {None noted: [0], Special use: {from: 1, to: 24}}
    unknown: [98, 99]
  VSPD_LIM:
    label: Speed limit
    group: Road
    levels:
      Up to 30 mph: {from: 5, to: 30}
      35–50 mph: {above: 30, to: 50}
      55 mph or more: {above: 50, to: 95}
      No limit: [0]
    unknown: [98, 99]
  VSURCOND:
    label: Road surface
    group: Road
    levels: {Dry: [1], Wet or slippery: [{from: 2, to: 8}, 10, 11], Not a trafficway: [0]}
    unknown: [98, 99]
  REL_ROAD:
    label: Relation to road
    group: Road
    levels:
      Roadway: [1, 11]
      Shoulder: [2]
      Parking lane: [7]
      Median or island: [3, 8, 10, 12]
      Off the road: [4, 5, 6]
    unknown: [98, 99]
  WEATHER:
    label: Weather
    group: Environment
    levels: {Clear or cloudy: [1, 10], Rain: [2], Snow or ice: [3, 4, 11, 12], Other: [5, 6, 7, 8]}
    unknown: [98, 99]
  LGT_COND:
    label: Light
    group: Environment
    levels:
      Daylight: [1]
      Dawn or dusk: [4, 5]
      Dark and lit: [3]
      Dark and unlit: [2]
      Other darkness or light: [6, 7]
    unknown: [8, 9]

# The paper's coding, which uses NHTSA's imputed columns and merges unknown into real levels.
sensitivity:
  coding:
    label: The paper's coding
    variables:
      DAY_WEEK: *day
      HOUR_IM: *hour
      MONTH: *month
      ACC_TYPE: *crash_type
      AGE_IM:
        label: Age
        levels: {Under 16: {below: 16}, 16 or over: {from: 16}}
      SEX_IM:
        label: Sex
        levels: {Female: [2], Male: [1]}
      INJSEV_IM:
        label: Injury
        levels: {No injury: [0], Possible: [1], Minor: [2], Serious: [3], Fatal: [4]}
        unknown: [5, 6]
      V_ALCH_IM:
        label: Drinking
        levels: {No alcohol: [2, 8], Alcohol: [1]}
      CARGO_BT:
        label: Cargo body
        levels: {Passenger vehicle: [0], Truck or unknown: {from: 1, to: 99}}
      SPEC_USE:
        label: Special use
        levels: {Private: [0], Special or unknown: {from: 1, to: 99}}
      VSPD_LIM:
        label: Speed limit
        levels:
          No limit or unknown: [0, 98, 99]
          Up to 30 mph: {from: 5, to: 30}
          35–50 mph: {above: 30, to: 50}
          55 mph or more: {above: 50, to: 95}
      VSURCOND:
        label: Road surface
        levels: {Not dry: [0, {from: 2, to: 11}], Dry or unknown: [1, 98, 99]}
      REL_ROAD:
        label: Relation to road
        levels: {Outside the roadway: [5, 6, 7, 98, 99], On the roadway: [1, 2, 3, 4, 8, 10, 11, 12]}
      WEATHR_IM:
        label: Weather
        levels: {Clear or cloudy: [1, 10], Other weather: [{from: 2, to: 8}, 11, 12]}
      LGTCON_IM:
        label: Light
        levels: {Not lit: [2, 4, 5, 6, 7], Daylight or lit: [1, 3]}

title: What can be reproduced in three road-crash papers
seed: 2027
limits:
  - >-
    The 2020 extract is a third party's selection from CRSS, not a probability sample. It lacks the
    driver's age and sex and the vehicle's special use, and has body type in place of cargo body
    type and the vehicle's worst injury in place of the driver's. It shows a mechanism, and gives no
    national estimate.
  - >-
    NHTSA's files were taken from public mirrors. Their checksums are pinned, but were not compared
    with NHTSA's own copies, and NHTSA revises its releases.

inputs:
  rebuilt:
    example: hit_and_run
    path: crashes.csv
    source: Rebuilt from Table 3 of Han et al. (2025), doi:10.1371/journal.pone.0314939
  crss2021:
    path: nhtsa/crss2021/accident.csv.zip
    sha256: bac5d313d17bd4a08fa41534d052fa4fc049e55562c13c7209ef62204496c2b0
    source: NHTSA, Crash Report Sampling System 2021, accident file
  crss2020:
    path: nhtsa/crss2020/accident.csv.zip
    sha256: fec1fb288f49461b65f0681ba9bcfe77a566b140252f2971a39c9454b988b1a5
    source: NHTSA, Crash Report Sampling System 2020, accident file
    sql: select CASENUM::bigint as CASENUM, HOUR_IM from crss2020
  extract:
    path: nhtsa/crss2020/combo.zip
    sha256: 4026bc84c0ca54ef22959fe734208a693c0bf14d30f60830da02e10ef2281c04
    source: NHTSA, Crash Report Sampling System 2020, a third party's extract of vehicles
    # The file repeats some rows, and starts each case number with an apostrophe.
    sql: |
      select distinct
        ltrim(CASENUM, '''')::bigint as CASENUM, VEH_NO, HIT_RUN,
        DAY_WEEK, MONTH, ACC_TYPE, VSURCOND, REL_ROAD, WEATHR_IM, LGTCON_IM,
        BODY_TYP, BDYTYP_IM, MAX_VSEV, MXVSEV_IM, VEH_ALCH, V_ALCH_IM,
        try_cast(replace(VSPD_LIMNAME, ' MPH', '') as integer) as limit_mph,
        case
          when BODY_TYP between 50 and 79 then 'Truck or bus'
          when BODY_TYP < 98 then 'Not a truck or bus'
        end as body
      from extract
  crss2018:
    path: nhtsa/crss2018/ACC_AUX.csv
    sha256: 03f6942b213faf48a0346e6bbefebdfed2fd2ff67a6da522146a26b8fccabaf0
    source: NHTSA, Crash Report Sampling System 2018, auxiliary accident file

exhibits: analyses/replication/report.py:exhibits
analyses:
  checks:
    use: analyses/replication/compute.py:checks
    prefix: ""
    # The hit-and-run paper's codes, from its Table 2, with the codes of NHTSA's that give its counts.
    recovered:
      WD: {column: DAY_WEEK, levels: {0: {from: 2, to: 6}, 1: [1, 7]}}
      H: {column: HOUR_IM, levels: {0: {from: 6, to: 17}, 1: [{from: 18, to: 23}, {from: 0, to: 5}]}}
      M: {column: MONTH, levels: {1: [3, 4, 5], 2: [6, 7, 8], 3: [9, 10, 11], 4: [12, 1, 2]}}
      RR: {column: REL_ROAD, levels: {0: [5, 6, 7, 98, 99], 1: [{from: 1, to: 4}, 8, {from: 10, to: 12}]}}
      WT: {column: WEATHR_IM, levels: {0: [1, 10], 1: [{from: 2, to: 8}, 11, 12]}}
      L: {column: LGTCON_IM, levels: {0: [2, 4, 5, 6, 7], 1: [1, 3]}}

    # The extract's counterparts of the paper's crash, road and environment variables.
    shared_variables:
      DAY_WEEK: {label: Day of week, levels: {Weekend: [1, 7]}, other: Weekday}
      HOUR_IM: {label: Hour, levels: {Day: {from: 6, to: 17}}, other: Night}
      MONTH:
        label: Month
        levels: {Mar–May: [3, 4, 5], Jun–Aug: [6, 7, 8], Sep–Nov: [9, 10, 11], Dec–Feb: [12, 1, 2]}
      ACC_TYPE:
        label: Crash type
        levels: {One driver: {from: 1, to: 16}, Rear-end: {from: 20, to: 43}, Side or front: {from: 44, to: 91}}
        other: Other
      limit_mph:
        label: Speed limit
        levels: {Low: {to: 30}, Middle: {above: 30, to: 50}, High: {above: 50}, None or unknown: [null]}
      VSURCOND: {label: Road surface, levels: {Dry or unknown: [1, 98, 99]}, other: Not dry}
      REL_ROAD: {label: Relation to road, levels: {Outside: [5, 6, 7, 98, 99]}, other: On the roadway}
      WEATHR_IM: {label: Weather, levels: {Clear or cloudy: [1, 10]}, other: Other weather}
      LGTCON_IM: {label: Light, levels: {Daylight or lit: [1, 3]}, other: Not lit}

    extract_codings:
      - label: Body type, injury and drinking as NHTSA imputed them
        variables:
          BDYTYP_IM: {levels: {Truck or bus: {from: 50, to: 79}}, other: Other}
          MXVSEV_IM: {type: factor}
          V_ALCH_IM: {type: factor}
      - label: Unknown body type counted as a truck
        variables:
          BODY_TYP: {levels: {Truck or unknown: [{from: 50, to: 79}, 98, 99]}, other: Other}
          MXVSEV_IM: {type: factor}
          V_ALCH_IM: {type: factor}
      - label: Unknown body type and injury as levels of their own
        variables:
          body: {}
          MAX_VSEV: {type: factor, unknown: [9]}
          V_ALCH_IM: {type: factor}
      - label: Unknown body type, injury and drinking as levels of their own
        variables:
          body: {label: Body type}
          MAX_VSEV: {label: Injury, type: factor, unknown: [9]}
          VEH_ALCH: {label: Drinking, type: factor, unknown: [8, 9]}

kind: responsibility
title: Police findings of pedestrian fault in Montgomery County, Maryland, 2015–2023
seed: 2026
unit: pedestrians
about: >-
  The records are Montgomery County's police reports on non-motorists in crashes. We keep pedestrians
  who were the only non-motorist in their crash. The outcome is the reporting officer's finding that the
  pedestrian was or was not at fault: there are no shares of fault. Five columns cover seven of the 14
  variables of Moreno-Sanfélix, Gragera-Peña and Jaramillo-Morán (2026): alcohol and drugs in the driver
  and in the pedestrian, clothing, location and light. Rare codes of like meaning are pooled. “Not
  applicable” is kept as the answer that the officer gave. The column “Pedestrian Actions” is not used,
  because entries such as “no improper actions” restate the finding.
limits:
  - >-
    A finding at the scene is not a court's ruling. The same officer records both the facts and the
    finding, so each may colour the other. The driver's attention and speed, which weigh heavily in
    law, are not in this file. Codes were pooled by their meaning, but after their counts had been seen.
inputs:
  people:
    path: montgomery/non-motorists.csv
    sha256: 0ede21cd02c12d620620204cce8a5c278da510449d33e2a698b36bf1718f9e17
    source: Montgomery County, Maryland, Crash Reporting - Non-Motorists Data
sql: |
  select *,
    count(*) over (partition by "Report Number") as non_motorists,
    case
      when "Agency Name" ilike 'montgomery%' then 'County police'
      when "Agency Name" ilike 'rockville%' then 'Rockville'
      when "Agency Name" ilike 'gaithersburg%' then 'Gaithersburg'
      else 'Other agencies'
    end as agency
  from people
exclude:
  - {where: "\"Pedestrian Type\" is distinct from 'PEDESTRIAN'", reason: Not on foot}
  - {where: non_motorists > 1, reason: More than one non-motorist in the crash}
id_column: Report Number
source_column: agency

outcome:
  column: At Fault
  label: Police finding
  classes: {Not at fault: ["No"], At fault: ["Yes"]}
  unknown: [Unknown]
  blank: drop

variables:
  Driver Substance Abuse:
    label: Driver's alcohol or drugs
    group: Human
    levels:
      None detected: [NONE DETECTED, "N/A, NONE DETECTED"]
      Present:
        - ALCOHOL PRESENT
        - ALCOHOL PRESENT, N/A
        - ALCOHOL PRESENT, NONE DETECTED
        - ALCOHOL CONTRIBUTED
        - ALCOHOL CONTRIBUTED, N/A
        - ALCOHOL CONTRIBUTED, NONE DETECTED
        - COMBINED SUBSTANCE PRESENT, NONE DETECTED
        - ILLEGAL DRUG PRESENT
        - ILLEGAL DRUG CONTRIBUTED
        - MEDICATION PRESENT
        - MEDICATION PRESENT, NONE DETECTED
      Not applicable: [N/A]
    unknown: [UNKNOWN, "NONE DETECTED, UNKNOWN"]
  Non-Motorist Substance Abuse:
    label: Pedestrian's alcohol or drugs
    group: Human
    levels:
      None detected: [NONE DETECTED]
      Alcohol: [ALCOHOL PRESENT, ALCOHOL CONTRIBUTED]
      Drugs or both:
        - ILLEGAL DRUG PRESENT
        - ILLEGAL DRUG CONTRIBUTED
        - MEDICATION PRESENT
        - COMBINED SUBSTANCE PRESENT
        - COMBINATION CONTRIBUTED
      Not applicable: [N/A]
    unknown: [UNKNOWN]
  Pedestrian Visibility:
    label: Clothing
    group: Technological
    levels:
      Light: [LIGHT CLOTHING]
      Mixed: [MIXED CLOTHING]
      Dark: [DARK CLOTHING]
      Reflective or lit: [REFLECTIVE MATERIAL, HEAD LIGHT]
      Other: [OTHER]
      Not applicable: [N/A]
    unknown: [UNKNOWN]
  Pedestrian Location:
    label: Location
    group: Structural
    levels:
      Road, at crosswalk: [ON ROADWAY AT CROSSWALK]
      Marked crosswalk:
        - AT INTERSECTION MARKED CROSSWALK
        - MIDBLOCK MARKED CROSSWALK
        - DRIVEWAY ACCESS MARKED CROSSWALK
      Intersection, no crosswalk: [AT INTERSECTION BUT NO CROSSWALK]
      Road, not at crosswalk: [ON ROADWAY NOT AT CROSSWALK]
      Median or island: [MEDIAN, ISLAND]
      Curb or shoulder: [CURB, SHOULDER]
      Sidewalk or path: [SIDEWALK, SHARED USE PATH OR TRAILS, IN BIKEWAY]
      Outside right of way: [OUTSIDE RIGHT OF WAY]
      Other: [OTHER, INSIDE BUILDING, IN SCHOOL BUS ZONE]
      Not applicable: [N/A]
    unknown: [UNKNOWN]
  Light:
    label: Light
    group: Structural
    levels:
      Daylight: [DAYLIGHT]
      Dawn or dusk: [DAWN, DUSK]
      Dark, lit: [DARK LIGHTS ON]
      Dark, unlit: [DARK NO LIGHTS]
      Dark, lighting unknown: [DARK -- UNKNOWN LIGHTING]
      Other or not applicable: [OTHER, N/A]
    unknown: [UNKNOWN]

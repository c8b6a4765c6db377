kind: spacing
title: Crash severity and detector spacing on a simulated rural corridor
seed: 2022
simulated: "Simulated data: no crash, vehicle or reading here is real."
about: >-
  The corridor is made up: a two-way rural road with four years of crashes, single-vehicle records
  from its detectors, three-hourly weather and land-use polygons. Six rules raise the risk of a
  severe crash: in wasteland, a standard deviation of speed above 12.7 km/h, or a mean speed above
  92.68 km/h; in residential areas, faded markings, or a paved shoulder with at most 80 vehicles an
  hour; in industrial areas, more than 5.11% heavy vehicles; and outside wasteland and residential
  areas, no barrier with a temperature above 36 °C. They act on the traffic at the crash, whose
  mean speed a detector sees less well with distance. About half of the times are rounded to the
  half hour. The analysis is told none of this.
limits:
  - >-
    The rules were planted, so finding them shows that the method works on data of this kind. It
    does not confirm the paper that they were taken from.

inputs:
  crashes: {example: severity, path: crashes.csv, timezone: Europe/Madrid, crs: "EPSG:4326", source: Simulated}
  detectors: {example: severity, path: detectors.csv, crs: "EPSG:4326", source: Simulated}
  traffic: {example: severity, path: vehicles.csv, timezone: UTC, source: Simulated}
  stations: {example: severity, path: stations.csv, crs: "EPSG:4326", source: Simulated}
  weather: {example: severity, path: weather.csv, timezone: UTC, source: Simulated}
  land_use: {example: severity, path: land_use.geojson, source: Simulated}

fusion:
  crashes: {x: lon, y: lat, time: time, direction: direction}
  detectors: {id: detector, x: lon, y: lat, direction: direction}
  traffic: {detector: detector, time: time, speed: speed, heavy: heavy}
  stations: {id: station, x: lon, y: lat}
  weather:
    numbers: [temperature, precipitation, visibility]
    categories: [sky]
    max_age_min: 360
  land_use:
    classes:
      Farmland: {landuse: [farmland]}
      Wasteland: {natural: [scrub]}
      Residential: {landuse: [residential]}
      Industrial: {landuse: [industrial]}

outcome:
  column: severity
  label: Severity
  classes: {Not severe: [Damage only, Slight], Severe: [Serious, Fatal]}
  event: Severe

variables:
  mean_speed: {group: Traffic, unit: km/h}
  speed_sd: {group: Traffic, unit: km/h}
  log_flow: {group: Traffic}
  heavy_pct: {group: Traffic}
  temperature: {label: Temperature, group: Weather, unit: °C}
  precipitation: {label: Precipitation, group: Weather, unit: mm}
  visibility: {label: Visibility, group: Weather, unit: km}
  sky: {label: Sky, group: Weather}
  land_use: {group: Road}
  markings: {label: Markings, group: Road}
  barrier: {label: Barrier, group: Road}
  shoulder: {label: Shoulder, group: Road}
  alignment: {label: Alignment, group: Road, levels: {Straight: [Straight], Curve: [Curve]}}

"""Join the sources in the working folder with `cs.fuse`, and print the seconds that it took."""

from time import perf_counter

from crashstats import Source, fuse

start = perf_counter()
joined = fuse(
    Source("crashes.parquet", crs="EPSG:25830", timezone="UTC"),
    detectors=Source("detectors.parquet", crs="EPSG:25830"),
    traffic=Source("traffic/*.parquet", timezone="UTC", speed="speed", heavy="heavy"),
).tidy()
print(perf_counter() - start)
joined.to_parquet("joined.parquet")

"""The Python functions, each returning a result with `.tidy()` and `.table()`."""

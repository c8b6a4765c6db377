"""Multiple imputation by chained equations, as in van Buuren and Groothuis-Oudshoorn (2011)."""

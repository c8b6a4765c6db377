# Prints a survey logit's coefficients, and the best of three times to declare the design and fit.
suppressMessages(library(survey))

rows <- read.csv(commandArgs(trailingOnly = TRUE)[1], stringsAsFactors = TRUE)
model <- reformulate(setdiff(names(rows), c("y", "weight", "stratum", "cluster")), "y")
seconds <- Inf
for (run in 1:3) {
  seconds <- min(seconds, system.time({
    design <- svydesign(~cluster, strata = ~stratum, weights = ~weight, data = rows)
    fit <- svyglm(model, design, family = quasibinomial())
  })[["elapsed"]])
}
write.csv(data.frame(estimate = coef(fit), std_error = SE(fit), seconds = seconds))

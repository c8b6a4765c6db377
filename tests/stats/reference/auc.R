# Writes auc.json: simulated scores with ties, and pROC's AUCs with DeLong's intervals.
# Run from this folder: Rscript auc.R
library(pROC)
set.seed(1)
signal <- rnorm(800)
y <- rbinom(800, 1, plogis(signal - 1))
fine <- round(plogis(signal + rnorm(800, sd = 0.3) - 1), 4)
coarse <- round(plogis(signal + rnorm(800) - 1) * 0.8 + 0.1, 1)
curves <- lapply(list(fine = fine, coarse = coarse), function(p) roc(y, p, direction = "<", quiet = TRUE))
jsonlite::write_json(
  list(
    y = y, scores = list(fine = fine, coarse = coarse),
    auc = lapply(curves, function(curve) as.numeric(ci.auc(curve))),
    difference = as.numeric(roc.test(curves$coarse, curves$fine)$conf.int)
  ),
  "auc.json", digits = NA
)

# Writes rpart_reference.json and rpart_cases.csv. Run in this folder: Rscript rpart_reference.R
library(rpart)
library(jsonlite)
set.seed(11)
n <- 900
d <- data.frame(speed = round(rnorm(n, 90, 12), 3), spread = round(rgamma(n, 9, 0.8), 3),
                waste = rbinom(n, 1, 0.4), barrier = rbinom(n, 1, 0.5), w = round(runif(n, 1, 5), 3))
risk <- 0.1 + 0.55 * (d$waste & d$spread > 12) + 0.3 * (!d$barrier & d$speed > 98)
d$two <- ifelse(runif(n) < risk, "severe", "minor")
d$three <- ifelse(d$two == "severe", "c", ifelse(runif(n) < 0.2 + 0.5 * (d$speed > 85), "b", "a"))
write.csv(d, "rpart_cases.csv", row.names = FALSE)

case <- function(outcome, prior, weighted = FALSE) {
  d$y <- factor(d[[outcome]])
  d$weight <- if (weighted) d$w else 1
  parms <- if (is.null(prior)) list(split = "gini") else list(prior = prior)
  fit <- rpart(y ~ speed + spread + waste + barrier, d, weights = weight, parms = parms,
               control = rpart.control(cp = 1e-9, minbucket = 20, minsplit = 60, maxdepth = 5,
                                       maxsurrogate = 0, maxcompete = 0, xval = 0))
  subtrees <- lapply(fit$cptable[, "CP"], function(cp) {
    tree <- prune(fit, cp * (1 + 1e-7))
    splits <- if (nrow(tree$frame) == 1) NULL else
      list(variable = I(rownames(tree$splits)), threshold = I(unname(tree$splits[, "index"])),
           n = I(unname(tree$splits[, "count"])))
    list(splits = splits, importance = as.list(tree$variable.importance),
         predicted = paste(as.integer(predict(tree, d, type = "class")) - 1, collapse = ""))
  })
  list(outcome = outcome, prior = prior, weighted = weighted, cp = unname(fit$cptable[, "CP"]),
       splits = unname(fit$cptable[, "nsplit"]), error = unname(fit$cptable[, "rel error"]),
       subtrees = unname(subtrees))
}
cases <- list(case("two", NULL), case("two", c(0.5, 0.5)), case("two", c(0.3, 0.7)),
              case("three", NULL), case("three", rep(1 / 3, 3)), case("two", c(0.5, 0.5), TRUE))
write_json(cases, "rpart_reference.json", digits = 12, auto_unbox = TRUE, null = "null")

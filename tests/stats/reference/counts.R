# Simulated road segments, and R's models of their counts, for tests/stats/test_counts.py.
# Run in this folder: Rscript counts.R
suppressMessages({library(survey); library(MASS); library(marginaleffects)})
options(marginaleffects_numDeriv = list(method = "Richardson"))

set.seed(1)
n <- 300
d <- data.frame(
  aadt = round(exp(runif(n, 6, 11.5))), length = round(runif(n, 0.1, 3), 2),
  area = sample(c("Rural", "Town", "Urban"), n, TRUE), curves = rpois(n, 1.5),
  cluster = sample(24, n, TRUE), weight = round(runif(n, 1, 9), 1)
)
d$stratum <- d$cluster %% 6
mean <- with(d, length * exp(-6 + 0.7 * log(aadt) + 0.4 * (area == "Urban") + 0.1 * curves))
d$crashes <- rnbinom(n, size = 2, mu = mean)
write.csv(d, "segments.csv", row.names = FALSE, quote = FALSE)

tight <- glm.control(epsilon = 1e-13, maxit = 200)
formula <- crashes ~ log(aadt) + area * curves + offset(log(length))
raw <- crashes ~ aadt + I(aadt^2) + offset(log(length))
of <- function(fit) list(estimate = unname(coef(fit)), std_error = unname(sqrt(diag(vcov(fit)))))
whole <- function(fit) c(of(fit), list(
  log_likelihood = c(logLik(fit)), aic = AIC(fit), bic = BIC(fit), deviance = deviance(fit),
  null_deviance = fit$null.deviance, predicted = unname(fitted(fit)[1:5])
), if (!is.null(fit$theta)) list(dispersion = 1 / fit$theta))
nb <- glm.nb(formula, d, control = tight)
design <- svydesign(~cluster, strata = ~stratum, weights = ~weight, data = d, nest = TRUE)
theta <- glm.nb(formula, d, weights = weight / mean(weight), control = tight)$theta
averages <- function(x) as.data.frame(x)[c("estimate", "std.error")]
out <- list(
  poisson = whole(glm(formula, poisson, d, control = tight)),
  negative_binomial = whole(nb),
  raw = whole(glm.nb(raw, d, control = tight)),
  survey_poisson = of(svyglm(formula, design, family = quasipoisson, control = tight)),
  survey_negative_binomial = c(
    of(svyglm(formula, design, family = negative.binomial(theta), control = tight)),
    dispersion = 1 / theta
  ),
  slopes = averages(avg_slopes(nb, variables = c("aadt", "area", "curves"), eps = 1e-3)),
  areas = averages(avg_predictions(nb, variables = "area", type = "response"))
)
jsonlite::write_json(out, "counts.json", digits = 12, auto_unbox = TRUE, dataframe = "columns", pretty = TRUE)

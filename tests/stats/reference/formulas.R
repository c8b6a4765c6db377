# R's answers for formulas and their effects, for tests/stats/test_formulas.py.
# Run in this folder: Rscript formulas.R
suppressMessages({
  library(survey); library(MASS); library(nnet); library(splines); library(marginaleffects)
})
options(marginaleffects_numDeriv = list(method = "Richardson"))

d <- read.csv("simulated.csv", na.strings = "", stringsAsFactors = TRUE)
d$severity <- factor(d$severity, c("None", "Minor", "Serious", "Fatal"))
d$year <- factor(d$year)
known <- d[!is.na(d$age), ]
tight <- glm.control(epsilon = 1e-10, maxit = 100)
exact <- function(formula, data) {
  first <- glm(formula, binomial, data, control = tight)
  start <- replace(coef(first), is.na(coef(first)), 0)
  eval(bquote(glm(.(formula), binomial, .(substitute(data)), control = tight, start = .(start))))
}
new <- transform(d[1:3, ], age = c(3, 40, 120), belt = "On")
out <- list(versions = c(R = as.character(getRversion()), sapply(
  c("survey", "MASS", "nnet", "marginaleffects"), function(p) as.character(packageVersion(p)))))

formulas <- c(
  "severe ~ light * wet * speed",
  "severe ~ (light + wet + year)^2 - wet:year",
  "severe ~ belt + ns(age, 4)",
  "severe ~ wet * ns(log(age), df = 2)",
  "severe ~ age + I(age^2) + log(speed) + I((age - 40) / speed)",
  "severe ~ relevel(light, ref = 'Dusk') * wet + factor(stratum)",
  "severe ~ light / speed",
  "severe ~ wet + wet:light",
  "severe ~ speed + light:wet"
)
out$glm <- sapply(formulas, simplify = FALSE, function(text) {
  fit <- exact(as.formula(text), d)
  list(
    estimate = unname(na.omit(coef(fit))), std_error = unname(na.omit(sqrt(diag(vcov(fit))))),
    log_likelihood = c(logLik(fit)), predicted = unname(predict(fit, new, type = "response"))
  )
})

keys <- c("term", "contrast", "group", "year", "light", "age", "estimate", "std.error")
kept <- function(x) as.data.frame(x)[intersect(keys, names(x))]
effects <- function(fit, ...) list(
  slopes = kept(avg_slopes(fit, newdata = known, eps = 1e-3, ...)),
  by = kept(avg_slopes(fit, newdata = known, variables = c("age", "wet"), by = "year", eps = 1e-3, ...)),
  ages = kept(avg_predictions(fit, newdata = known, variables = list(age = c(20, 45, 70)), ...)),
  lights = kept(avg_predictions(fit, newdata = known, variables = "light", ...))
)
design <- svydesign(~cluster, strata = ~stratum, weights = ~weight, data = d, nest = TRUE)
out$effects <- list(
  square = effects(exact(severe ~ light * wet + age + I(age^2) + log(speed), known), type = "response"),
  # For a glm, marginaleffects moves a spline's knots with the data unless they are written out.
  spline = effects(exact(eval(bquote(severe ~ light + wet * ns(
    age, knots = .(unname(quantile(known$age, 1:2 / 3))), Boundary.knots = .(range(known$age))
  ))), known), type = "response"),
  survey = effects(
    svyglm(severe ~ light + wet * age + I(age^2), design, family = quasibinomial, control = tight),
    wts = "weight", type = "response"
  ),
  multinomial = effects(multinom(
    severity ~ light + wet * ns(age, 2), known, reltol = 1e-16, maxit = 5000, trace = FALSE
  )),
  ordered = effects(polr(
    severity ~ light * wet + ns(age, 2), known, Hess = TRUE, control = list(reltol = 1e-16)
  ))
)
jsonlite::write_json(out, "formulas.json", digits = 12, auto_unbox = TRUE, dataframe = "columns", pretty = TRUE)

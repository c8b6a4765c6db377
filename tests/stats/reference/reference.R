# R's answers on simulated.csv, for tests/stats/test_against_r.py.
# Run in this folder: Rscript reference.R
suppressMessages({library(survey); library(logistf); library(MASS); library(nnet); library(car)})

d <- read.csv("simulated.csv", na.strings = "", stringsAsFactors = TRUE)
d$severity <- factor(d$severity, c("None", "Minor", "Serious", "Fatal"))
d$year <- factor(d$year)
# svyranktest ranks tied values by row order when their weights differ, so it gets a column with no
# ties. Ties are checked by a t test on weighted mid-ranks.
d$untied <- d$speed + seq_len(nrow(d)) / 1000
mid_ranks <- function(x, w) sapply(x, function(v) sum(w[x < v]) + sum(w[x == v]) / 2)
tight <- glm.control(epsilon = 1e-14, maxit = 100)
main <- severe ~ light + wet + speed
crossed <- severe ~ light + wet + speed + light:wet + wet:speed
graded <- severity ~ light + wet + speed
fitted_by <- function(b, v) list(estimate = unname(c(b)), std_error = unname(sqrt(diag(v))))
# A second fit from the first one's answer, so that the covariance is taken at the maximum.
exact <- function(formula, data = d) {
  first <- glm(formula, binomial, data, control = tight)
  glm(formula, binomial, data, control = tight, start = coef(first))
}
test_of <- function(t) list(statistic = unname(t$statistic), p_value = unname(c(t$p.value)))
out <- list(versions = c(R = as.character(getRversion()), sapply(
  c("survey", "logistf", "MASS", "nnet", "car"), function(p) as.character(packageVersion(p)))))

# Logit
formulas <- list(main = main, crossed = crossed, gaps = severe ~ light + age + belt)
out$glm <- lapply(formulas, function(formula) {
  fit <- exact(formula)
  limits <- confint.default(fit)
  inflation <- suppressMessages(vif(fit))
  c(fitted_by(coef(fit), vcov(fit)), list(
    conf_low = unname(limits[, 1]), conf_high = unname(limits[, 2]),
    p_value = unname(coef(summary(fit))[, 4]), n = nobs(fit), aic = AIC(fit), bic = BIC(fit),
    deviance = deviance(fit), null_deviance = fit$null.deviance, vif = unname(inflation[, 1]),
    joint = Anova(fit, type = 3, test.statistic = "Wald")[-1, 3],
    predicted = unname(predict(fit, d[1:20, ], type = "response"))))
})

# Average marginal effects by brute force, with numerical gradients
fit <- exact(crossed)
risk <- function(b, ...) mean(plogis(model.matrix(crossed, transform(d, ...)) %*% b))
at <- function(column, level) factor(rep(level, nrow(d)), levels(d[[column]]))
effects <- function(b) c(
  risk(b, light = at("light", "Day")) - risk(b, light = at("light", "Dark")),
  risk(b, light = at("light", "Dusk")) - risk(b, light = at("light", "Dark")),
  risk(b, wet = at("wet", "Yes")) - risk(b, wet = at("wet", "No")),
  (risk(b, speed = d$speed + 0.01) - risk(b, speed = d$speed - 0.01)) / 0.02)
gradient <- numDeriv::jacobian(effects, coef(fit))
out$marginal <- fitted_by(effects(coef(fit)), gradient %*% vcov(fit) %*% t(gradient))

fit <- exact(severe ~ year * (light + wet + speed))
out$stability <- c(
  linearHypothesis(fit, grep(":", names(coef(fit)), value = TRUE))[2, "Pr(>Chisq)"],
  tail(Anova(fit, type = 3, test.statistic = "Wald")[, 3], 3))

fit <- logistf(severe ~ rare + light + speed, d, pl = FALSE,
               control = logistf.control(maxit = 500, lconv = 1e-12, gconv = 1e-10, xconv = 1e-10))
out$firth <- fitted_by(coef(fit), vcov(fit))

fit <- multinom(graded, d, Hess = TRUE, reltol = 1e-16, maxit = 2000, trace = FALSE)
out$multinom <- c(fitted_by(t(coef(fit)), vcov(fit)), list(aic = AIC(fit)))
fit <- polr(graded, d, Hess = TRUE, control = list(reltol = 1e-16, ndeps = rep(1e-5, 7)))
out$polr <- c(fitted_by(c(coef(fit), fit$zeta), vcov(fit)),
              list(aic = AIC(fit), predicted = unname(fitted(fit)[1:5, ])))

# Brant's test, from the formulas of his paper
x <- model.matrix(graded, d)
cuts <- lapply(1:3, function(j) exact(above ~ light + wet + speed,
                                      transform(d, above = as.integer(severity) > j)))
block <- function(j, l) {
  w <- fitted(cuts[[max(j, l)]]) - fitted(cuts[[j]]) * fitted(cuts[[l]])
  (vcov(cuts[[j]]) %*% crossprod(x, w * x) %*% vcov(cuts[[l]]))[-1, -1]
}
v <- do.call(rbind, lapply(1:3, function(j) do.call(cbind, lapply(1:3, block, j = j))))
contrast <- cbind(1, -diag(2)) %x% diag(4)
gap <- contrast %*% unlist(lapply(cuts, function(f) coef(f)[-1]))
out$brant <- c(t(gap) %*% solve(contrast %*% v %*% t(contrast), gap))

# Tests of one variable
few <- d[1:60, ]
set.seed(1)
out$tests <- list(
  chisq = test_of(chisq.test(d$light, d$severity, correct = FALSE)),
  chisq_2x2 = test_of(chisq.test(d$wet, d$severe, correct = FALSE)),
  chisq_gaps = test_of(chisq.test(d$belt, d$severe, correct = FALSE)),
  fisher_2x2 = fisher.test(d$wet[1:25], d$severe[1:25])$p.value,
  fisher_3x2 = fisher.test(d$rare, d$severe)$p.value,
  wilcox = test_of(wilcox.test(speed ~ severe, d)),
  wilcox_exact = test_of(wilcox.test(age ~ severe, few)),
  kruskal = test_of(kruskal.test(speed ~ severity, d)))
out$quartiles <- unname(quantile(d$age[d$severe == 1], c(0.5, 0.25, 0.75), TRUE, type = 2))
out$wilson <- c(prop.test(sum(d$severe[d$light == "Dusk"]), sum(d$light == "Dusk"), correct = FALSE)$conf.int)
out$holm <- p.adjust(c(out$tests$chisq_2x2$p_value, out$tests$chisq_gaps$p_value,
                       out$tests$wilcox$p_value), "holm")
out$spearman <- lapply(c(light = "light", speed = "speed", age = "age"), function(name) {
  t <- cor.test(as.numeric(d[[name]]), as.numeric(d$severity), method = "spearman", exact = FALSE)
  list(estimate = unname(t$estimate), p_value = t$p.value)
})
out$spearman_matrix <- cor(d$age, d$speed, use = "pairwise", method = "spearman")

# Survey designs
designs <- list(
  full = function() svydesign(~cluster, strata = ~stratum, weights = ~weight, data = d),
  weights = function() svydesign(~1, weights = ~weight, data = d),
  strata = function() svydesign(~1, strata = ~stratum, weights = ~weight, data = d),
  clusters = function() svydesign(~cluster, weights = ~I(weight * 0 + 1), data = d))
for (rule in c("adjust", "average", "certainty"))
  designs[[rule]] <- function() svydesign(~cluster, strata = ~lonely, weights = ~weight, data = d)
estimated <- function(e) list(estimate = unname(c(coef(e))), std_error = unname(c(unlist(SE(e)))))
survey_logit <- function(formula, s) {
  first <- svyglm(formula, s, family = quasibinomial, control = tight)
  do.call(svyglm, list(formula, s, family = quasibinomial, control = tight, start = coef(first)))
}
out$survey <- sapply(names(designs), simplify = FALSE, function(name) {
  options(survey.lonely.psu = if (name %in% c("adjust", "average", "certainty")) name else "fail")
  s <- designs[[name]]()
  ranks <- mid_ranks(d$speed, weights(s))
  s <- update(s, mid_rank = ranks)
  fit <- survey_logit(main, s)
  gaps <- survey_logit(formulas$gaps, s)
  dusk <- svyciprop(~severe, subset(s, light == "Dusk"), method = "xlogit")
  mean <- svymean(~age, s, na.rm = TRUE, deff = "replace")
  total <- svytotal(~light, s, deff = "replace")
  list(
    df = degf(s),
    logit = c(fitted_by(coef(fit), vcov(fit)), list(
      p_value = unname(coef(summary(fit, df.resid = degf(s)))[, 4]),
      conf_low = unname(confint(fit, ddf = degf(s))[, 1]))),
    joint = c(regTermTest(fit, ~light, df = Inf)$chisq),
    gaps = fitted_by(coef(gaps), vcov(gaps)),
    total = c(estimated(total), list(deff = unname(deff(total)))),
    mean = c(estimated(mean), list(deff = unname(c(deff(mean))))),
    mean_by = estimated(svyby(~speed, ~rare, s, svymean)),
    total_by = estimated(svyby(~speed, ~rare, s, svytotal)),
    rate_by = estimated(svyby(~severe, ~light, s, svymean)),
    dusk = unname(attr(dusk, "ci")),
    rao_scott = test_of(svychisq(~light + severity, s)),
    rao_scott_empty_cell = test_of(svychisq(~rare + severe, s)),
    rank = c(svyranktest(untied ~ severe, s)$p.value),
    rank_tied = unname(c(svyttest(mid_rank ~ severe, s)$p.value)),
    rank_many = c(svyranktest(untied ~ severity, s, test = "KruskalWallis")$p.value),
    sd = sqrt(c(coef(svyvar(~speed, s)), use.names = FALSE)),
    quartiles = unname(coef(svyquantile(~age, s, c(0.5, 0.25, 0.75), na.rm = TRUE, qrule = "school"))))
})
options(survey.lonely.psu = "fail")
s <- designs$full()
fit <- svyolr(graded, s, control = list(reltol = 1e-16, ndeps = rep(1e-5, 7)))
out$svyolr <- fitted_by(coef(fit), vcov(fit))

# survey has no multinomial logit or Spearman. Their influence is found by moving each cluster's
# weights a little, and its variance is then that of a total.
linearised <- function(statistic, step) {
  influence <- sapply(0:31, function(k) {
    move <- step * (d$cluster == k)
    (statistic(d$weight * (1 + move)) - statistic(d$weight * (1 - move))) / (2 * step)
  })
  clusters <- svydesign(~1, strata = ~h, weights = ~w, data = data.frame(h = 0:31 %/% 4, w = 1))
  fitted_by(statistic(d$weight), vcov(svytotal(t(rbind(influence)), clusters)))
}
out$survey_spearman <- linearised(function(w) {
  ranks <- cbind(mid_ranks(d$speed, w), mid_ranks(as.integer(d$severity), w))
  cov.wt(ranks, w / sum(w), cor = TRUE)$cor[1, 2]
}, 1e-4)
out$survey_multinom <- linearised(function(w) c(t(coef(multinom(
  severity ~ light + wet, cbind(d, w = w / 50), weights = w, reltol = 1e-16, maxit = 2000, trace = FALSE)))), 0.01)

writeLines(jsonlite::toJSON(out, digits = I(13), auto_unbox = TRUE, pretty = TRUE, na = "null"), "reference.json")

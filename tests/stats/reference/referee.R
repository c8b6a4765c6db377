# Profile intervals from logistf, and pooling from mice. Run in this folder: Rscript referee.R
suppressMessages({library(logistf); library(mice); library(jsonlite)})
d <- read.csv("simulated.csv", na.strings = "", stringsAsFactors = TRUE)
out <- list(versions = sapply(c("logistf", "mice"), function(p) as.character(packageVersion(p))))

tight <- logistf.control(maxit = 500, lconv = 1e-12, gconv = 1e-10, xconv = 1e-10)
fit <- logistf(severe ~ rare + light + speed, d, control = tight,
               plcontrol = logistpl.control(maxit = 2000, lconv = 1e-10, xconv = 1e-10))
out$profile <- list(conf_low = fit$ci.lower[["rarec"]], conf_high = fit$ci.upper[["rarec"]],
                    p_value = fit$prob[["rarec"]])

# Gaps that depend on the outcome and on other variables, by a rule that needs no random numbers.
row <- seq_len(nrow(d)) - 1
d$light[row %% 10 < ifelse(d$severe == 1 & d$wet == "Yes", 6, 2)] <- NA
d$speed[row %% 7 < ifelse(d$severe == 1, 3, 1)] <- NA
used <- d[c("severe", "light", "wet", "speed", "belt")]
fitted <- function(imputed, formula) with(imputed, glm(as.formula(formula), binomial))
whole <- "severe ~ light + wet + speed + belt"

# mice's own matching jumps between cells when every predictor is a factor, which makes the error
# of speed 0.0088. Its normal model does not.
methods <- replace(make.method(used), "speed", "norm")
many <- summary(pool(fitted(mice(used, m = 200, method = methods, seed = 1, printFlag = FALSE), whole)))
out$imputed <- list(estimate = many$estimate, std_error = many$std.error)

few <- mice(used, m = 5, seed = 2, printFlag = FALSE)
fits <- fitted(few, whole)
pooled <- pool(fits, dfcom = 24)$pooled
joint <- D1(fits, fitted(few, "severe ~ wet + speed + belt"), dfcom = 1e12)$result
out$pooling <- list(
  estimates = unname(t(sapply(fits$analyses, coef))),
  covariances = lapply(fits$analyses, function(one) unname(vcov(one))),
  estimate = pooled$estimate, std_error = sqrt(pooled$t), df = pooled$df,
  joint = list(statistic = joint[1], df_denominator = joint[3], p_value = joint[4]))
write_json(out, "referee.json", digits = I(12), auto_unbox = TRUE)

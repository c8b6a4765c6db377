# What goes with a binary outcome, by gradient boosting, after Han et al. (2025).
holdout: {use: holdout, test_share: $test_share, keep_leaking: $keep_leaking}
leakage: {use: leakage, of: holdout}
ranges: {use: ranges, of: holdout}
descriptives: {use: describe, unknown: level}
spearman: {use: spearman}
odds_ratios: {use: odds_ratios, adjust_for: holdout, beside: gbdt}

comparison:
  use: compare
  like: holdout
  models: $compared
  settings: {gbdt: $boosting}
  preparation: $preparation
split: {use: split, of: comparison}
differences: {use: differences, of: comparison}
curves: {use: curves, of: comparison}
calibration: {use: calibration, of: comparison}

gbdt: {use: boosting, of: comparison}
boosting: {use: parameters, of: gbdt}
importance: {use: importance, of: gbdt}
level_importance: {use: level_importance, of: gbdt}
dependence: {use: dependence, of: gbdt}
interactions: {use: interactions, of: gbdt}
pair_dependence: {use: pair_dependence, of: gbdt}
sensitivity:
  use: sensitivity
  of: gbdt
  preparation: $sensitivity.preparation
  coding: $sensitivity.coding
protocols: {use: fits, of: sensitivity}

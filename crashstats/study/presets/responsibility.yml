# Which cases can be decided and which need a person, after Moreno-Sanfélix et al. (2026).
holdout: {use: holdout, test_share: $test_share, keep_leaking: $keep_leaking}
leakage: {use: leakage, of: holdout}
ranges: {use: ranges, of: holdout}
descriptives: {use: describe, unknown: level}
spearman: {use: spearman}
odds_ratios: {use: odds_ratios, adjust_for: holdout}

network:
  use: mlp
  like: holdout
  hidden: $network.hidden
  penalty: $network.penalty
  restarts: $network.restarts
  resampling: $network.resampling
  layers: $network.layers
  transfer: $network.transfer
  coverage: $coverage
  accuracy: $accuracy
  bands: $bands.limits
  relabelling: $relabelling
hidden_sizes: {use: hidden_sizes, of: network}
class_scores: {use: class_scores, of: network, retrained: true}
confusion: {use: confusion, of: network, retrained: true}
roc: {use: roc, of: network, retrained: true}
influence: {use: influence, of: network}

comparison:
  use: compare
  of: network
  models: $models
  # The tree is judged on accuracy here, so it is grown for that, and not under equal priors.
  settings: {cart: {priors: data, min_leaf: 7, max_depth: 10, folds: 5}}
differences: {use: differences, of: comparison}
cross_validation: {use: cross_validation, like: comparison, repeats: $repeats}

bands: {use: agreement, of: network}
sources: {use: sources, of: network, column: $source_column, least: $least_identical}
relabelling: {use: relabelling, of: network}
label_changes: {use: label_changes, of: network}
questionable: {use: questionable, of: network}
disputed: {use: disputed, of: network, column: $id_column}

coverage: {use: coverage, of: network, cross_validated: $cross_validated}
decisions: {use: decisions, like: coverage}
trade: {use: trade, like: coverage}
triage_curve: {use: triage_curve, like: coverage}

precedents: {use: precedents, of: network, least: $least_identical}
ceiling: {use: ceiling, like: precedents}
usual_values: {use: usual_values, of: network}
thresholds: {use: thresholds, of: network}

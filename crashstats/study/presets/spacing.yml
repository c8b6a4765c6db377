# Severity by the distance to a traffic detector, by classification trees.
holdout: {use: holdout, of: scenarios}
leakage: {use: leakage, of: holdout}
ranges: {use: ranges, of: holdout}
descriptives: {use: describe, unknown: level}
spearman: {use: spearman}
odds_ratios: {use: odds_ratios, adjust_for: holdout}

scenarios:
  use: spacing
  test_share: $test_share
  keep_leaking: $keep_leaking
  spacings_m: $spacings_m
  trees_m: $shown_m
  fewest_events: $fewest_events
  cart: $cart
  resamples: $resamples
  models: $models
scenario_scores: {use: scores, of: scenarios}
spacing_differences: {use: differences, of: scenarios}
importance: {use: importance, of: scenarios}
traffic_importance: {use: traffic_importance, of: scenarios}
nodes: {use: nodes, of: scenarios}
node_classes: {use: node_classes, of: scenarios}
pruning: {use: pruning, of: scenarios}
rules: {use: rules, of: scenarios}
leaves: {use: leaves, of: scenarios}
recurring: {use: recurring, of: scenarios}
spacing_comparison: {use: comparisons, of: scenarios}
comparison: {use: comparison, of: scenarios}
differences: {use: differences, of: comparison}
windows:
  use: windows
  of: scenarios
  fusion: fusion
  buffers_min: $sensitivity.buffers_min
  windows_min: $sensitivity.windows_min
cart: {use: tree, of: scenarios}

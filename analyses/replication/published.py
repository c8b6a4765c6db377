"""What the papers print, and the counts quoted beside them.

A number to be checked is text, so that it keeps its printed decimals. The hit-and-run paper's
Table 1 and the counts of its Table 3 are in `data.examples.hit_and_run`, which rebuilds its rows.
"""

# ---- Han et al. (2025), PLoS ONE 20(1), doi:10.1371/journal.pone.0314939

HIT_AND_RUN_PERCENT = "10.97"

# Its Table 2: each variable, and its levels in the order of their codes. Names are shortened.
VARIABLES = {
    "WD": ("Day of week", ["weekday", "weekend"]),
    "H": ("Hour", ["06:00–17:59", "18:00–05:59"]),
    "M": ("Month", ["Mar–May", "Jun–Aug", "Sep–Nov", "Dec–Feb"]),
    "AT": ("Crash type", ["rollover", "rear-end", "frontal", "lateral"]),
    "A": ("Age", ["under 15", "16 or over"]),
    "S": ("Sex", ["male", "female"]),
    "I": ("Injury", ["none", "minor", "light", "severe", "fatal"]),
    "VA": ("Drinking", ["no alcohol", "alcohol"]),
    "C": ("Cargo body", ["passenger vehicle", "truck"]),
    "SU": ("Special use", ["private", "public or commercial"]),
    "VL": ("Speed limit", ["no restriction", "5–30 km/h", "31–50 km/h", "51–120 km/h"]),
    "VC": ("Road surface", ["wet or slippery", "dry"]),
    "RR": ("Relation to road", ["outside roadway", "on roadway"]),
    "WT": ("Weather", ["sunny", "rain or snow"]),
    "L": ("Light", ["lighted", "not lighted"]),
}
SPEED_LIMIT_TOPS = (30, 50)

# Its Table 3: the percentage of hit-and-run crashes in each level.
RATES = {
    "WD": "10.28 13.00",
    "H": "8.71 15.44",
    "M": "11.61 11.27 10.35 10.94",
    "AT": "8.94 16.89 7.85 12.95",
    "A": "29.91 10.67",
    "S": "9.73 11.74",
    "I": "12.42 9.78 8.87 5.62 5.77",
    "VA": "10.85 12.94",
    "C": "8.62 38.82",
    "SU": "9.59 59.24",
    "VL": "12.56 15.19 9.89 8.35",
    "VC": "9.59 11.43",
    "RR": "34.51 9.99",
    "WT": "11.15 9.40",
    "L": "11.47 10.88",
}

# Its Table 5: the code in its first column, that in its second, and the odds ratio.
ODDS_RATIOS = {
    "C": (1, 0, "0.022"),
    "SU": (1, 0, "0.004"),
    "I": (0, 1, "0.951"),
    "RR": (0, 1, "0.073"),
    "AT": (0, 3, "1.225"),
    "H": (0, 1, "3.855"),
    "VL": (0, 1, "1.888"),
    "S": (0, 1, "0.933"),
    "A": (0, 1, "0.977"),
    "M": (1, 2, "0.991"),
    "WD": (0, 1, "1.563"),
    "VC": (0, 1, "0.946"),
    "VA": (0, 1, "3.236"),
    "L": (0, 1, "1.306"),
    "WT": (0, 1, "0.839"),
}

# Its Table 6.
MODEL_METRICS = ("NLL", "Misclassification", "Lift", "AUC")
MODEL_SCORES = {
    "CART": "0.299 0.108 3.687 0.759",
    "Gradient boosting": "0.282 0.096 4.087 0.803",
    "Random forest": "1.124 0.255 3.980 0.767",
    "Logistic regression": "0.294 0.102 3.805 0.756",
}

# ---- Moreno-Sanfélix et al. (2026), Urban Science 10(2), 68, doi:10.3390/urbansci10020068
# "Before" is its model MLP75-25, and "After" its MLP75-25.opt, which followed the relabelling.

CASES = 510
CASES_BY_SOURCE = (428, 82)
VALIDATION_CASES = 128  # its Table 4

# Its Table 5, and the text beside it.
TRAINING_ACCURACY = {"Before": "0.8538", "After": "0.9084"}
VALIDATION_ACCURACY = {"Before": "0.7266", "After": "0.8906"}
TRAINING_ACCURACY_IN_TEXT = "0.9048"
VALIDATION_GAIN = "0.164"
OTHER_ACCURACY = {
    "linear discriminant": "62.48",
    "multinomial logit": "65.31",
    "k-nearest neighbours": "64.29",
    "support vector machine": "64.70",
}

# Its Table 6.
CLASS_METRICS = {
    "accuracy": "accuracy",
    "recall": "recall",
    "precision": "precision",
    "specificity": "specificity",
    "f_score": "F1",
}
CLASS_SCORES = {
    "Before": {
        "A": "0.8672 0.8817 0.9318 0.8286 0.9061",
        "B": "0.8750 0.7500 0.3000 0.8833 0.4286",
        "C": "0.8828 0.1538 0.3333 0.9652 0.2105",
        "D": "0.9219 0.1429 0.2000 0.9669 0.1667",
        "E": "0.9062 0.2857 0.2222 0.9421 0.2500",
    },
    "After": {
        "A": "0.9844 0.9880 0.9880 0.9778 0.9880",
        "B": "0.9375 0.7857 0.6875 0.9561 0.7333",
        "C": "0.9688 0.7286 1.0000 1.0000 0.6000",
        "D": "0.9297 0.7857 0.6471 0.9474 0.7097",
        "E": "0.9609 0.7000 0.7778 0.9831 0.7368",
    },
}

# Its Table 7, for the model after.
OVERALL_SCORES = {
    "macro_f1": ("Macro F1", "0.7536"),
    "balanced_accuracy": ("Balanced accuracy", "0.7976"),
    "kappa": ("Cohen's kappa", "0.7991"),
}

# Its Table 8: the percentage of each source's cases in each band.
SOURCE_BANDS = ("Match", "Unreliable", "Unclear")
SOURCE_SHARES = {"Police reports": "77.71 12.46 9.83", "Court decisions": "89.97 4.86 5.17"}

# Its Table 9, in percent.
CLASS_MEASURES = ("Share before", "Questionable before", "Share after", "Questionable after")
CLASS_SHARES = {
    "Class A": "61.71 1.38 58.45 0.96",
    "Class B": "10.51 0.61 11.66 0.67",
    "Class C": "9.67 3.91 8.62 7.70",
    "Class D": "10.37 1.32 12.06 1.48",
    "Class E": "7.75 30.24 9.21 31.35",
}

# Its section 2.4.2: the bands' numbers, and each worked pattern's band and memberships of A to E.
BAND_NUMBERS = {"reliable": 1, "unreliable": 2, "unclear": 3}
PATTERNS = {
    22: ("2", (0.3211, 0.0366, 0.3524, 0.0870, 0.2029)),
    243: ("1", (0.0157, 0.1462, 0.0519, 0.7073, 0.0789)),
    306: ("2", (0.0167, 0.5693, 0.0393, 0.2144, 0.1603)),
}

# ---- Scientific Reports (2022), doi:10.1038/s41598-022-24102-y. From its text alone.

SPACINGS_M = {"first": 250, "last": 3000, "step": 250}
SCENARIOS = "12"
TRAFFIC_IMPORTANCE = {"Average speed": "22.85", "Speed deviation": "14.99"}
TRAFFIC_IMPORTANCE_SUM = "37.84"
SEVERITY_RESULTS = {
    "Recorded times that end in :00 or :30, %": "53.21",
    "Severe crashes in wasteland, %": "43",
    "Split on speed deviation at 1,000 m, km/h": "12.33",
    "Split on speed deviation at 2,000 m, km/h": "13.07",
    "Split on average speed at 1,000 m, km/h": "92.68",
    "Split on temperature at 1,000 m, °C": "36.02",
    "Split on temperature at 2,000 m, °C": "36.67",
    "Split on the logarithm of flow at 2,000 m": "2.89",
    "Split on heavy vehicles at 3,000 m, %": "5.11",
}

# ---- The vehicles of CRSS 2021 by code, from a third party's tabulation of NHTSA's vehicle file
# (GitHub, RAHV-FB/nhtsa-stats-US). They are quoted: that file is not among the inputs.

VEHICLES_2021 = {
    "HIT_RUN": {0: 88889, 1: 6896},
    "ROLLOVER": {0: 93022, 1: 1638, 2: 156, 9: 969},
    "SPEC_USE": {
        0: 93589, 1: 137, 2: 215, 3: 165, 4: 2, 5: 374, 6: 60, 7: 39, 8: 12, 10: 5, 11: 1, 12: 10,
        19: 7, 20: 19, 21: 66, 22: 26, 23: 11, 99: 1047,
    },
}  # fmt: skip

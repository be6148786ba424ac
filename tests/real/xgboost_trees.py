"""XGBoost's training and prediction with device=cuda, against device=cpu."""

import json

import numpy as np
import xgboost
from comparison import QUICK, close, finish, same

# Whole blocks of rows: in a partial one, XGBoost's kernel for leaves reads unfilled shared memory.
ROWS, FEATURES = 2048, 8
ROUNDS = 2 if QUICK else 4
OBJECTIVES = [
    {"objective": "binary:logistic"},
    {"objective": "reg:squarederror"},
    {"objective": "multi:softprob", "num_class": 3},
]
# The devices sum gradients differently (in fixed point, and in doubles), and keep leaves as singles below 4.
BOUND = 1e-5

random = np.random.default_rng(1)
# The devices sketch quantiles differently too. With fewer values than bins, both cut at every value.
features = random.integers(0, 24, (ROWS, FEATURES)).astype(np.float32)
signal = np.sin(features[:, 0] / 4) + features[:, 1] * features[:, 2] / 256 + random.normal(0, 0.2, ROWS)
features[random.random(features.shape) < 0.05] = np.nan
labels = {
    "binary:logistic": signal > 0.5,
    "reg:squarederror": signal,
    "multi:softprob": np.digitize(signal, [0, 1]),
}


def train(objective, device):
    data = xgboost.DMatrix(features, labels[objective["objective"]])
    # The devices apply a least weight at different points of the search for a split, so there is none.
    settings = {"device": device, "max_depth": 4, "min_child_weight": 0, "nthread": 1, **objective}
    booster = xgboost.train(settings, data, ROUNDS)
    # XGBoost only warns when it finds no GPU.
    used = json.loads(booster.save_config())["learner"]["generic_param"]["device"]
    assert used.startswith(device), f"XGBoost trained on {used}"
    return booster


def predict(booster, **kind):
    # A new matrix, or the answer would come from what training remembered.
    return booster.predict(xgboost.DMatrix(features), **kind)


for objective in OBJECTIVES[:1] if QUICK else OBJECTIVES:
    name = objective["objective"]
    gpu, cpu = train(objective, "cuda"), train(objective, "cpu")
    close(f"{name} predictions", predict(gpu), predict(cpu), BOUND)
    # Equivalent splits number their leaves differently, so both devices walk the same trees here.
    leaves = predict(gpu, pred_leaf=True)
    gpu.set_param("device", "cpu")
    same(f"{name} leaves", leaves, predict(gpu, pred_leaf=True))
finish()

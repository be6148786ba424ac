"""`redden.score` as a reward function, in the form that TRL's GRPOTrainer calls.

redden dataset build sources/ --shape conversations -o rows.parquet
python examples/reward.py rows.parquet    # rewards each row's own answer, and an empty one
"""

import sys
from concurrent.futures import ThreadPoolExecutor

import datasets

import redden

FOR_ASSEMBLING = 0.1
FOR_SPEED = 0.2


def reward_of(prompt: str, completion: str, data: str) -> float:
    """0 to 1. Only a right answer earns more than FOR_ASSEMBLING, and less if it is slow."""
    score = redden.score(prompt, completion, data=data)
    if score.verdict != "agree":
        return 0.0 if score.verdict == "invalid" else FOR_ASSEMBLING
    speed = min(1.0, score.reference_instructions / score.instructions) if score.instructions else 1.0
    return 1.0 - FOR_SPEED * (1.0 - speed)


def reward(prompts: list[str], completions: list[str], cuda_data: list[str], **_: object) -> list[float]:
    with ThreadPoolExecutor() as threads:
        return list(threads.map(reward_of, prompts, completions, cuda_data))


def main(path: str) -> None:
    rows = datasets.load_dataset("parquet", data_files=path, split="train")
    # Where not even the row's own answer agrees, no answer can be rewarded.
    for row in rows.filter(lambda row: row["verdict"] == "agree"):
        prompt, answer = (turn["value"] for turn in row["conversations"])
        print(row["kernel"], *reward([prompt] * 2, [answer, ""], [row["cuda_data"]] * 2))


if __name__ == "__main__":
    main(sys.argv[1])

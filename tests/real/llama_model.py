"""llama.cpp on a small quantised model: all layers on the GPU, against all on the CPU."""

import numpy as np
from comparison import QUICK, close, finish, record
from llama_programs import call, greedy_text, logits
from random_llama import write_model

SEED = 1
# Each quantisation has its own kernels. A prompt has more than 8 tokens, so it goes through the tensor cores.
# These were chosen, by running the model in NumPy, so that no greedy choice is a near tie: the best logit
# leads by 0.3 of a standard deviation for six tokens. Another model needs other prompts.
PROMPTS = {"Q4_K_M": "Prompt:1844", "Q4_0": "Prompt:1000", "Q8_0": "Prompt:1073"}
NEW_TOKENS = 6
# Both devices round activations to 8 bits, in different blocks, so neither is the other's measure. Both are
# held against the CPU on the same weights in single precision, and the GPU may be this many times as far off.
ERROR_RATIO = 3
# In standard deviations of the logits. The GPU's kernels add up their products in half precision.
HALF_ERROR = 0.02


def check_text(quantisation, model, prompt):
    want, got = (greedy_text(model, prompt, device, NEW_TOKENS) for device in ("cpu", "gpu"))
    record(f"{quantisation} greedy tokens", got == want and len(want) >= NEW_TOKENS, f"{got} for {want}")


def check(quantisation, prompt):
    model = f"{quantisation}.gguf"
    call("llama-quantize", "half.gguf", model, quantisation)
    call("llama-quantize", "--allow-requantize", model, "single.gguf", "F32")
    exact = logits("single.gguf", prompt, "cpu")
    bound = ERROR_RATIO * np.abs(logits(model, prompt, "cpu") - exact).max()
    close(f"{quantisation} logits", logits(model, prompt, "gpu"), exact, bound)
    if not QUICK:
        # As in generation, which has other kernels.
        stepwise = logits(model, prompt, "gpu", "--ubatch-size", "1")
        close(f"{quantisation} logits, a token at a time", stepwise, exact, bound)
    check_text(quantisation, model, prompt)


def check_halves():
    """A long prompt goes through cuBLAS, attention included. Single tokens have their own kernels."""
    call("llama-quantize", "half.gguf", "single.gguf", "F32")
    cases = {
        "a long prompt": ("Prompt:" + "0123456789" * 7, "--flash-attn", "off"),
        "a token at a time": ("Prompt:1", "--ubatch-size", "1"),
    }
    for name, (prompt, *options) in cases.items():
        exact = logits("single.gguf", prompt, "cpu")
        close(
            f"F16 logits, {name}",
            logits("half.gguf", prompt, "gpu", *options),
            exact,
            HALF_ERROR * exact.std(),
        )
    # Only generation fuses products with what follows, and then a result may overwrite an input.
    check_text("F16", "half.gguf", PROMPTS["Q8_0"])


write_model("half.gguf", SEED)
check_halves()
for case in list(PROMPTS.items())[: 1 if QUICK else None]:
    check(*case)
finish()

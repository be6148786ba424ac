"""llama.cpp on a small quantised model: all layers on the GPU, against all on the CPU."""

import subprocess
from pathlib import Path

import numpy as np
from comparison import QUICK, close, finish, record
from random_llama import write_model

SEED = 1
# Each quantisation has its own kernels. A prompt has more than 8 tokens, so it goes through the tensor cores.
# These were chosen, by running the model in NumPy, so that no greedy choice is a near tie: the best logit
# leads by 0.3 of a standard deviation for six tokens. Another model needs other prompts.
PROMPTS = {"Q4_K_M": "Prompt:1844", "Q4_0": "Prompt:1000", "Q8_0": "Prompt:1073"}
NEW_TOKENS = 6
# Without flash attention llama.cpp calls cuBLAS, which redden does not have.
SETTINGS = ["--flash-attn", "on", "--ctx-size", "256", "--threads", "1", "--fit", "off", "--no-warmup"]
DEVICES = {
    "cpu": ["--device", "none", "--n-gpu-layers", "0", "--no-op-offload"],
    "gpu": ["--device", "CUDA0", "--n-gpu-layers", "all"],
}
# Both devices round activations to 8 bits, in different blocks, so neither is the other's measure. Both are
# held against the CPU on the same weights in single precision, and the GPU may be this many times as far off.
ERROR_RATIO = 3


def call(*command):
    done = subprocess.run(command, capture_output=True, check=False)
    log = done.stderr.decode(errors="replace")
    assert done.returncode == 0, f"{command[0]} exited {done.returncode}:\n{log[-3000:]}"
    return done.stdout, log


def evaluate(program, model, prompt, device, *options):
    output, log = call(program, "--model", model, "--prompt", prompt, *SETTINGS, *DEVICES[device], *options)
    assert ("CUDA0 model buffer" in log) == (device == "gpu"), f"the weights are not on the {device}:\n{log}"
    return output


def logits(model, prompt, device, *options):
    """Those of the prompt's last token."""
    evaluate("llama-debug", model, prompt, device, "--save-logits", "--logits-output-dir", ".", *options)
    file = Path(f"llamacpp-{Path(model).stem}.bin")
    values = np.fromfile(file, np.float32)
    file.unlink()
    return values


def greedy_text(model, prompt, device):
    options = ["--temp", "0", "--predict", str(NEW_TOKENS), "--ignore-eos", "-no-cnv", "--no-display-prompt"]
    return evaluate("llama-completion", model, prompt, device, *options).removesuffix(b"\n\n")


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
    want, got = greedy_text(model, prompt, "cpu"), greedy_text(model, prompt, "gpu")
    record(f"{quantisation} greedy tokens", got == want and len(want) >= NEW_TOKENS, f"{got} for {want}")


write_model("half.gguf", SEED)
for case in list(PROMPTS.items())[: 1 if QUICK else None]:
    check(*case)
finish()

"""Calling llama.cpp's programs."""

import subprocess
from pathlib import Path

import numpy as np

SETTINGS = ["--flash-attn", "on", "--ctx-size", "256", "--threads", "1", "--fit", "off", "--no-warmup"]
DEVICES = {
    "cpu": ["--device", "none", "--n-gpu-layers", "0", "--no-op-offload"],
    "gpu": ["--device", "CUDA0", "--n-gpu-layers", "all"],
}
# What each command starts with.
wrapper = []


def call(*command):
    done = subprocess.run([*wrapper, *command], capture_output=True, check=False)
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


def greedy_text(model, prompt, device, tokens, *options):
    options += ("--temp", "0", "--predict", str(tokens), "--ignore-eos", "-no-cnv", "--no-display-prompt")
    return evaluate("llama-completion", model, prompt, device, *options).removesuffix(b"\n\n")

"""PyTorch's own samples for each of its operators, on the GPU against the CPU.

    torch_operators.py [--dtype float16] [--count 150] [--samples 10] [--log FILE] [NAME...]

A fault spoils a process, so a worker goes through the operators and is started again after any that does.
It fails if an operator gives another result and no error, or if fewer than 97% agree. The CPU's own
arithmetic in float16 can be the less exact, so a result may also agree with the CPU's in float32.
"""

import argparse
import collections
import json
import random
import re
import signal
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

# Random or uninitialised: only the shapes and types of their results are held.
UNPREDICTABLE = re.compile(
    r"(new_)?empty.*|rand.*|bernoulli|multinomial|normal.*|uniform|cauchy|exponential|geometric|log_normal|resize(_as)?_"
    r"|.*dropout.*|.*rrelu|.*fractional_max_pool.d|(svd|pca)_lowrank"
)
# Their vectors may have any sign or phase, so only magnitudes are held.
FREE_PHASE = re.compile(r"(linalg\.)?svd|linalg\.eigh")
TOLERANCES = {"float32": 1e-3, "float16": 2e-2}
# These count as misses, but have a known cause in PyTorch.
EXPLAINED = {
    (
        "float16",
        "nn.functional.linear_cross_entropy.chunked_none",
    ): "only on a GPU does it round its logits to float16",
}
LEAST_SHARE = 0.97
SECONDS = 120


def comparable(name, sample, result):
    """Takes out of a result what PyTorch leaves open."""
    import torch

    if FREE_PHASE.fullmatch(name) and not isinstance(result, torch.Tensor):
        rank = min((part.shape[-1] for part in result if part.ndim), default=0)
        return [
            part.abs()[..., :rank, :rank]
            if part.ndim == result[0].ndim and name != "linalg.eigh"
            else part.abs()
            for part in result
        ]
    if name in ("linalg.eig", "linalg.eigvals"):
        values = result if isinstance(result, torch.Tensor) else result[0]
        return [values.real.sort().values, values.imag.sort().values]
    # Outside training, the CPU leaves the saved statistics empty.
    if "native_batch_norm" in name and not sample.args[4]:
        return result[0]
    # Among equal values, any index will do.
    if name in ("topk", "sort", "mode", "kthvalue", "median", "nanmedian") and not isinstance(
        result, torch.Tensor
    ):
        return result[0]
    return result


def drops_out(name, sample):
    is_attention = name == "nn.functional.multi_head_attention_forward"
    return sample.kwargs.get("dropout_p") or is_attention and sample.args[9] > 0


def differs(op, sample, got, want, tolerance):
    import torch

    got, want = comparable(op.name, sample, got), comparable(op.name, sample, want)
    try:
        torch.testing.assert_close(
            got, want, rtol=tolerance, atol=tolerance, equal_nan=True, check_device=False
        )
    except AssertionError as difference:
        return str(difference)
    return ""


def in_float32(op, sample):
    import torch
    from torch.utils._pytree import tree_map_only

    def changed(values, old, new):
        return tree_map_only(torch.Tensor, lambda it: it.to(new) if it.dtype == old else it, values)

    arguments, options = changed(((sample.input, *sample.args), sample.kwargs), torch.float16, torch.float32)
    return changed(op(*arguments, **options), torch.float32, torch.float16)


def judge(op, dtype, most_samples):
    import torch
    from torch.utils._pytree import tree_map, tree_map_only

    def on_gpu(value):
        if not isinstance(value, torch.Tensor):
            return "cuda" if isinstance(value, str | torch.device) and str(value) == "cpu" else value
        if value.layout != torch.strided or value.is_conj() or value.is_neg():
            return value.cuda()
        # The whole storage moves, so that strides and offsets stay.
        whole = value.as_strided([value.untyped_storage().nbytes() // value.element_size()], [1], 0)
        return whole.cuda().as_strided(value.shape, value.stride(), value.storage_offset())

    torch.manual_seed(0)
    samples = list(op.sample_inputs("cpu", dtype))
    # PyTorch has no other driver of least squares for a GPU.
    samples = [sample for sample in samples if sample.kwargs.get("driver", "gels") == "gels"]
    tolerance, compared, remark = TOLERANCES[str(dtype).removeprefix("torch.")], 0, ""
    for sample in random.Random(0).sample(samples, min(most_samples, len(samples))):
        arguments, options = tree_map(on_gpu, ((sample.input, *sample.args), sample.kwargs))
        if op.name == "tensor_split":
            arguments = (arguments[0], *sample.args)
        try:
            want = op(sample.input, *sample.args, **sample.kwargs)
        except (RuntimeError, AssertionError):
            continue
        got = tree_map_only(torch.Tensor, lambda it: it.cpu(), op(*arguments, **options))
        if UNPREDICTABLE.fullmatch(op.name) or drops_out(op.name, sample):
            got, want = tree_map_only(
                torch.Tensor, lambda it: torch.zeros(it.shape, dtype=it.dtype), (got, want)
            )
        if difference := differs(op, sample, got, want, tolerance):
            if dtype != torch.float16 or differs(op, sample, got, in_float32(op, sample), tolerance):
                return "differs", difference
            remark = "only with the CPU in float32"
        compared += 1
    return ("agrees", remark) if compared else ("no samples", "")


def work(options):
    warnings.simplefilter("ignore")
    import torch
    from torch.testing._internal.common_methods_invocations import op_db

    dtype = getattr(torch, options.dtype)
    chosen = [op for op in op_db if all(op.supports_dtype(dtype, device) for device in ("cpu", "cuda"))]
    chosen = [op for op in chosen if op.name in options.names or not options.names]
    if options.count:
        chosen = random.Random(0).sample(chosen, options.count)
    done = {line["name"] for line in read(options.log)}
    for op in (op for op in chosen if op.full_name not in done):
        note(options.log, op.full_name, "stops", f"it crashed, or took over {SECONDS} s")
        signal.alarm(SECONDS)
        try:
            note(options.log, op.full_name, *judge(op, dtype, options.samples))
        except Exception as error:
            note(options.log, op.full_name, "fails", f"{type(error).__name__}: {error}")
            torch.cuda.synchronize()


def read(log):
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def note(log, name, verdict, detail):
    with log.open("a") as file:
        print(
            json.dumps({"name": name, "verdict": verdict, "detail": " ".join(detail.split())[:240]}),
            file=file,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--dtype", choices=TOLERANCES, default="float32")
    parser.add_argument("--count", type=int, help="only so many operators, drawn with a fixed seed")
    parser.add_argument("--samples", type=int, default=10, help="the most samples of each")
    parser.add_argument(
        "--log", type=Path, default=Path(tempfile.mkdtemp(), "log"), help="a run resumes from this"
    )
    parser.add_argument("--worker", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.worker:
        return work(options)

    while True:
        before = len(read(options.log))
        if (
            subprocess.run(
                [sys.executable, *sys.argv, "--worker", "--log", options.log], check=False
            ).returncode
            == 0
        ):
            break
        assert len(read(options.log)) > before, "the worker gets nowhere"
    verdicts = {line["name"]: line for line in read(options.log) if line["verdict"] != "stops"}
    verdicts = {line["name"]: verdicts.get(line["name"], line) for line in read(options.log)}
    counts = collections.Counter(line["verdict"] for line in verdicts.values())
    for line in verdicts.values():
        if line["verdict"] != "agrees" or line["detail"]:
            print(line["name"], line["verdict"], EXPLAINED.get((options.dtype, line["name"]), line["detail"]))
    print(dict(counts))
    wrong = [name for name, line in verdicts.items() if line["verdict"] == "differs"]
    assert all((options.dtype, name) in EXPLAINED for name in wrong)
    assert counts["agrees"] >= LEAST_SHARE * (len(verdicts) - counts["no samples"])


main()

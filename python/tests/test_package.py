import multiprocessing
import pickle
import subprocess
import sys
import threading

import pytest
from conftest import PAIR, ROOT, command

import redden

SCALE = "_Z5scalePfPKffi"


def test_a_file_its_bytes_and_its_listing_translate(cubin):
    expected = command("translate", cubin, "--emit", "asm")
    for source in cubin, str(cubin), cubin.read_bytes():
        assert redden.translate(source).text == expected
    listing = subprocess.check_output(["nvdisasm", cubin], text=True)
    translation = redden.translate(listing, emit="code-object", kernels="scale")
    assert (translation.output[:4], translation.kernels) == (b"\x7fELF", [SCALE])


def test_failures_are_exceptions_that_name_the_place(cubin, tmp_path):
    lines = subprocess.check_output(["nvdisasm", cubin], text=True).replace("FMUL", "FROB").splitlines()
    with pytest.raises(redden.RefusedError, match="FROB") as caught:
        redden.translate("\n".join(lines))
    error = pickle.loads(pickle.dumps(caught.value))
    assert "FROB" in lines[error.line - 1] and error.function == SCALE
    assert [refusal.kernel for refusal in redden.translate("\n".join(lines), keep_going=True).refused] == [
        SCALE
    ]
    with pytest.raises(redden.InputError):
        redden.translate(cubin.read_bytes()[:200])
    with pytest.raises(FileNotFoundError):
        redden.translate(tmp_path / "missing")
    with pytest.raises(ValueError, match="gfx9000"):
        redden.translate(cubin, target="gfx9000")


def test_missing_llvm_is_a_tool_error(cubin, monkeypatch):
    monkeypatch.setenv("REDDEN_CLANG", "/nonexistent")
    script = f"import redden; redden.translate({str(cubin)!r})"
    assert (
        "ToolError" in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    )


def test_verify_tells_right_from_wrong(cubin):
    assert redden.verify(cubin, launch={"block": [64]}).verdict == "agree"
    wrong = redden.translate(cubin).text.replace("v_mul_f32", "v_add_f32")
    verification = redden.verify(cubin, wrong, kernels="scale")
    assert not verification and verification.kernels[0]["difference"]["kind"] == "memory"


def test_only_right_answers_score(pairs):
    (sass, right), (_, other) = pairs
    assert redden.score(sass, f"```\n{right}```").coverage == 1.0
    scores = redden.score(sass, [right, other, "", "\ud800"])
    assert [score.verdict for score in scores] == ["agree", "differ", "invalid", "invalid"]
    with pytest.raises(redden.InputError):
        redden.score("", right)


def test_text_and_trees_port(tmp_path):
    ported = redden.port('#include <cudnn.h>\nvoid f() { cudaFree(0); puts("cudaFree"); }\n', name="f.cu")
    assert 'hipFree(0); puts("cudaFree");' in ported.text and ported.name == "f.hip"
    assert not ported.complete and [(d.line, d.rule) for d in ported.diagnostics] == [(1, "no-counterpart")]
    assert redden.port_tree(PAIR, tmp_path / "out") == []
    assert (tmp_path / "out/pair.hip").is_file()


def test_other_threads_run_during_a_call(cubin):
    # With so long an interval, the new thread runs on until it gives the GIL up.
    interval, finished, contents = sys.getswitchinterval(), [], cubin.read_bytes()
    thread = threading.Thread(target=lambda: finished.append(redden.verify(contents)))
    sys.setswitchinterval(1000)
    try:
        thread.start()
        assert not finished
    finally:
        sys.setswitchinterval(interval)
        thread.join()
    assert finished[0]


def test_a_forked_worker_can_go_on(cubin):
    expected = redden.translate(cubin)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(redden.translate, [cubin]).get(60) == expected


def test_the_command_runs_a_cuda_program(tmp_path):
    source, program = ROOT / "examples/mandelbrot.cu", tmp_path / "mandelbrot"
    subprocess.run(["nvcc", "-gencode=arch=compute_89,code=sm_89", source, "-o", program], check=True)
    assert command("run", "--device", "emulator", "--", program) == source.with_suffix(".out").read_text()

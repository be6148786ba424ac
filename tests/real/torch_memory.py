"""PyTorch with segments that grow in place, and with a tensor that two processes share."""

import os

import torch
import torch.multiprocessing as multiprocessing


def double(inbox, outbox):
    tensor = inbox.get()
    outbox.put(tensor.sum().item())
    tensor.mul_(2)
    torch.cuda.synchronize()
    del tensor
    outbox.put("done")


def share():
    context = multiprocessing.get_context("spawn")
    inbox, outbox = context.Queue(), context.Queue()
    child = context.Process(target=double, args=(inbox, outbox), daemon=True)
    child.start()
    tensor = torch.arange(1000, device="cuda")
    inbox.put(tensor)
    assert outbox.get(timeout=300) == 499500
    assert outbox.get(timeout=300) == "done"
    child.join()
    assert torch.equal(tensor.cpu(), 2 * torch.arange(1000))
    print("a shared tensor agrees", flush=True)


def expand():
    torch.manual_seed(1)
    # Larger than a segment's pieces, so the copies and the product cross from one mapping to the next.
    a, b = torch.rand(2400, 2400), torch.rand(2400, 2)
    for _ in range(2):
        torch.testing.assert_close((a.cuda() @ b.cuda()).cpu(), a @ b, rtol=1e-4, atol=0)
        assert any(segment["is_expandable"] for segment in torch.cuda.memory_snapshot())
        torch.cuda.empty_cache()
    print("expandable segments agree", flush=True)


if __name__ == "__main__":
    share()
    os.environ["PYTORCH_CUDA_ALLOC_CONF"] = "expandable_segments:True"
    process = multiprocessing.get_context("spawn").Process(target=expand)
    process.start()
    process.join()
    raise SystemExit(process.exitcode)

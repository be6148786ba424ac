"""PyTorch's layers and whole models on the GPU, against the same on the CPU.

With --quick it trains the small networks. Without, it also runs pretrained models and `torch.compile`.
"""

import copy
import sys

import torch
from torch import nn

QUICK = "--quick" in sys.argv


def close(name, got, want, tolerance=1e-3):
    torch.testing.assert_close(
        got, want, check_device=False, rtol=tolerance, atol=tolerance, msg=lambda it: f"{name}: {it}"
    )
    print(name, "agrees", flush=True)


def losses(model, x, y, device, steps):
    model, x, y = copy.deepcopy(model).to(device), x.to(device), y.to(device)
    optimiser, seen = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9), []
    for _ in range(steps):
        optimiser.zero_grad()
        loss = nn.functional.cross_entropy(model(x), y)
        loss.backward()
        optimiser.step()
        seen.append(loss.item())
    return torch.tensor(seen)


def train(name, model, x):
    y, steps = torch.arange(len(x)) % 4, 2 if QUICK else 5
    want = losses(model, x, y, "cpu", steps)
    assert want[-1] < want[0], f"{name} learns nothing"
    close(f"{name}, losses {want.tolist()}", losses(model, x, y, "cuda", steps), want, 1e-4)


def convolutional():
    stem = [nn.Conv2d(3, 8, 3, padding=1), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(2)]
    head = [nn.Conv2d(8, 8, 3, stride=2, groups=2), nn.ReLU(), nn.Flatten(), nn.Linear(32, 4)]
    train("a convolutional network", nn.Sequential(*stem, *head), torch.randn(8, 3, 12, 12))


def transformer():
    layers = [nn.TransformerEncoderLayer(32, 2, 64, 0.0, "gelu", batch_first=True) for _ in range(2)]
    model = nn.Sequential(nn.Embedding(50, 32), *layers, nn.Flatten(), nn.Linear(6 * 32, 4))
    train("a transformer", model, torch.randint(50, (8, 6)))


def with_gradients(layer, inputs, run, device):
    layer = copy.deepcopy(layer).to(device)
    inputs = [x.detach().to(device).requires_grad_() for x in inputs]
    outputs = torch.utils._pytree.tree_leaves(run(layer, *inputs))
    sum(output.sin().sum() for output in outputs).backward()
    return [*outputs, *(x.grad for x in inputs), *(weight.grad for weight in layer.parameters())]


def gradients(name, layer, inputs, run=lambda layer, *inputs: layer(*inputs)):
    close(name, with_gradients(layer, inputs, run, "cuda"), with_gradients(layer, inputs, run, "cpu"))


def layers():
    def packed(layer, x):
        output, state = layer(nn.utils.rnn.pack_padded_sequence(x, [5, 3, 2]))
        return output.data, state

    def sampled(_, image, maps):
        grid = nn.functional.affine_grid(maps, [2, 3, 4, 5], align_corners=True)
        return nn.functional.grid_sample(image, grid, align_corners=True)

    def ctc(_, scores):
        labels, lengths = torch.tensor([1, 2, 2, 3, 1], dtype=torch.int32), [3, 2]
        return nn.functional.ctc_loss(scores.log_softmax(2), labels, [7, 7], lengths)

    steps = [torch.randn(5, 3, 4)]
    gradients("LSTM", nn.LSTM(4, 6, 2, bidirectional=True, proj_size=3), steps)
    gradients("GRU", nn.GRU(4, 6, 2, bidirectional=True), steps, packed)
    gradients("RNN", nn.RNN(4, 6, nonlinearity="relu", bias=False, batch_first=True), steps)
    gradients("a transposed convolution", nn.ConvTranspose3d(4, 2, 2, 2), [torch.randn(2, 4, 3, 2, 3)])
    gradients(
        "a spatial transformer", nn.Identity(), [torch.randn(2, 3, 6, 5), torch.randn(2, 2, 3)], sampled
    )
    gradients("CTC", nn.Identity(), [torch.randn(7, 2, 4)], ctc)
    x, weight, bias = torch.randn(2, 4, 5, 5), torch.randn(8, 4, 3, 3), torch.randn(8)
    fused = torch.cudnn_convolution_relu(x.cuda(), weight.cuda(), bias.cuda(), [1, 1], [1, 1], [1, 1], 1)
    close("a fused convolution", fused, torch.conv2d(x, weight, bias, padding=1).relu())


@torch.no_grad()
def resnet():
    import timm

    model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    rings = torch.hypot(*torch.meshgrid(*[torch.linspace(-40, 40, 224)] * 2, indexing="ij"))
    image = torch.stack([rings.sin(), rings.cos(), (rings / 3).sin()])[None]
    want, got = model(image), model.cuda()(image.cuda())
    assert got.argmax().item() == want.argmax().item()
    close(f"ResNet-18, class {want.argmax()}", got, want)


@torch.no_grad()
def gpt():
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained("distilbert/distilgpt2")
    model = transformers.AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2").eval()

    def text(device):
        prompt = tokenizer("A compiler turns a program into", return_tensors="pt").to(device)
        return tokenizer.decode(model.to(device).generate(**prompt, max_new_tokens=12, do_sample=False)[0])

    want, got = text("cpu"), text("cuda")
    assert got == want, f"{got!r} is not {want!r}"
    print("distilgpt2 agrees:", repr(got), flush=True)


def compiled():
    def function(x, weight):
        return (x @ weight).sin().softmax(1) + x.sum(1, keepdim=True)

    x, weight = torch.randn(16, 32), torch.randn(32, 24)
    close("torch.compile", torch.compile(function)(x.cuda(), weight.cuda()), function(x, weight))


torch.manual_seed(1)
for check in [convolutional, transformer, *([] if QUICK else [layers, resnet, gpt, compiled])]:
    check()

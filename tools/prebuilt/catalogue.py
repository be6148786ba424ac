"""The exact packages of each prebuilt program."""

from . import Packages


def pins(text: str) -> tuple[str, ...]:
    return tuple(text.split())


NUMPY = pins("numpy==2.4.6")
SCIPY = pins("scipy==1.17.1")
TORCH = pins("""
    Jinja2==3.1.6 MarkupSafe==3.0.4 mpmath==1.3.0 networkx==3.6.1 setuptools==84.2.1 sympy==1.14.0
    torch==2.16.0
""")
NVIDIA_FOR_TORCH = pins("""
    cuda-bindings==13.5.1 cuda-pathfinder==1.10.2 nvidia-cublas==13.4.3.11 nvidia-cuda-cccl==13.3.5.0.6
    nvidia-cuda-cupti==13.2.86 nvidia-cuda-nvrtc==13.2.86 nvidia-cuda-runtime==13.2.86
    nvidia-cudnn-cu13==9.28.1.4 nvidia-cufft==12.2.0.57 nvidia-cufile==1.17.1.22 nvidia-curand==10.4.0.35
    nvidia-cusolver==12.2.0.11 nvidia-cusparse==12.7.10.12 nvidia-cusparselt-cu13==0.8.1.post1
    nvidia-nccl-cu13==2.32.3 nvidia-nvjitlink==13.5.79 nvidia-nvshmem-cu13==3.8.0 nvidia-nvtx==13.2.86
""")
HUB = pins("""
    anyio==4.17.0 click==8.5.1 filelock==4.7.0 fsspec==2026.9.0 h11==0.16.0 hf-xet==1.8.2 httpcore2==2.18.4
    httpx2==2.18.4 huggingface_hub==2.8.0 idna==3.22 packaging==26.4 PyYAML==6.0.5 tqdm==4.70.2
    truststore==0.10.5 typing_extensions==4.16.0
""")
# Pretrained models, `torch.compile`, and PyTorch's own test samples.
AROUND_TORCH = HUB + pins("""
    annotated-doc==0.0.7 annotated-types==0.9.0 expecttest==0.3.0 hypothesis==6.179.0 kernels==0.19.3
    markdown-it-py==4.4.0 mdurl==0.1.2 pillow==13.0.0 pydantic==2.14.4 pydantic_core==2.50.5
    Pygments==2.21.1 regex==2026.12.32 rich==15.0.0 safetensors==0.8.0 shellingham==1.5.4
    sortedcontainers==2.4.0 timm==1.0.32 tokenizers==0.23.3 tomlkit==0.15.3 torchvision==0.29.2
    transformers==5.27.1 triton==3.9.0 typer==0.31.1 typing-inspection==0.4.5
""")
NVRTC = pins("nvidia-cuda-nvrtc==13.0.88 nvidia-cuda-runtime==13.0.96")

PACKAGES = {
    "triton": Packages(pins("triton==3.9.0") + NUMPY),
    "llama": Packages(
        pypi=pins("gguf==0.19.0") + HUB + NUMPY,
        conda=("llama.cpp ==7880 cuda129_heccb243_0", "cuda-cudart==12.9.79", "libcublas==12.9.2.10"),
    ),
    "cupy": Packages(
        pins("cupy-cuda13x==14.2.0 cuda-pathfinder==1.10.2 nvidia-nvjitlink==13.5.79") + NVRTC + NUMPY + SCIPY
    ),
    "xgboost": Packages(pins("xgboost==3.2.0") + NUMPY + SCIPY),
    "openmm": Packages(
        pins("openmm==8.6.1 openmm-cuda-13==8.6.1 nvidia-cuda-nvrtc==13.5.79 nvidia-cuda-nvcc==13.5.79.post1")
        + NUMPY
    ),
    "warp": Packages(pins("warp-lang==1.20.1") + NUMPY),
    "numba": Packages(
        pins("""
            cuda-bindings==13.5.1 cuda-core==1.3.1 cuda-pathfinder==1.10.2 llvmlite==0.50.0 numba==0.68.1
            numba-cuda==0.30.4 nvidia-cuda-cccl==13.3.5.0.6 nvidia-cuda-nvrtc==13.5.79
            nvidia-cuda-runtime==13.5.76 nvidia-nvjitlink==13.5.79 nvidia-nvvm==13.5.79 packaging==26.4
        """)
        + NUMPY
    ),
    "torch": Packages(TORCH + AROUND_TORCH + NUMPY),
    "torch-nvidia": Packages(TORCH + NVIDIA_FOR_TORCH + AROUND_TORCH + NUMPY + SCIPY),
}

"""llama.cpp on SmolLM2-135M, which is fetched from Hugging Face: the GPU's greedy text against the CPU's.

With --rocm, only the model in F16 runs, and cuBLAS is forwarded to ROCm's real libraries.
"""

import json
import sys
from pathlib import Path

import gguf
import llama_programs
import numpy as np
from comparison import finish, record
from huggingface_hub import hf_hub_download
from llama_programs import call, greedy_text

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
ROCM = "--rocm" in sys.argv
NEW_TOKENS = 6
# Over 64 tokens, from which llama.cpp hands its products to cuBLAS.
PROMPT = (
    "Here is a list of countries and their capitals. The capital of Italy is Rome. The capital of Spain is "
    "Madrid. The capital of Japan is Tokyo. The capital of Egypt is Cairo. The capital of Peru is Lima. "
    "The capital of Norway is Oslo. Now say the list again. The capital of Italy is Rome. "
    "The capital of Spain is"
)


def add_vocabulary(writer):
    tokenizer = json.loads(Path(hf_hub_download(MODEL, "tokenizer.json")).read_text())
    numbers, special = tokenizer["model"]["vocab"], {token["id"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(numbers, key=numbers.get))
    kind = gguf.TokenType
    writer.add_token_types(
        [kind.CONTROL if number in special else kind.NORMAL for number in range(len(numbers))]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_add_bos_token(False)


def add_weights(writer, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head = config["hidden_size"] // config["num_attention_heads"]
    with gguf.utility.SafetensorsLocal(Path(hf_hub_download(MODEL, "model.safetensors"))) as tensors:
        for name, tensor in tensors.items():
            weights = (tensor.mmap_bytes().view(np.uint16).astype(np.uint32) << 16).view(np.float32)
            if "q_proj" in name or "k_proj" in name:
                # llama.cpp rotates neighbours, where the model rotates the two halves of a head.
                weights = weights.reshape(-1, 2, head // 2, tensor.shape[1]).swapaxes(1, 2)
            weights = weights.reshape(tensor.shape).astype(
                np.float16 if len(tensor.shape) == 2 else np.float32
            )
            writer.add_tensor(names.get_name(name, [".weight"]), weights)


def convert(path):
    config, writer = (
        json.loads(Path(hf_hub_download(MODEL, "config.json")).read_text()),
        gguf.GGUFWriter(path, "llama"),
    )
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    add_vocabulary(writer)
    add_weights(writer, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


convert("F16.gguf")
call("llama-quantize", "F16.gguf", "Q4_K_M.gguf", "Q4_K_M")
tokens = json.loads(call("llama-tokenize", "--model", "F16.gguf", "--prompt", PROMPT, "--ids")[0])
record("the prompt", len(tokens) > 64, f"{len(tokens)} tokens")
if ROCM:
    llama_programs.wrapper += [
        Path(__file__).parents[2] / "tools" / "rocm_root",
        "env",
        "REDDEN_LIBRARIES=rocm",
    ]
for model in ["F16"] if ROCM else ["F16", "Q4_K_M"]:
    want, got = (greedy_text(f"{model}.gguf", PROMPT, device, NEW_TOKENS) for device in ("cpu", "gpu"))
    record(f"{model} greedy text", got == want and len(want) >= NEW_TOKENS, f"{got} for {want}")
finish()

"""A small Llama with seeded random weights, so that no model has to be fetched."""

import gguf
import numpy as np

# 256 is the block size of the K quantisations, and 64 the smallest head that flash attention takes.
WIDTH, HIDDEN, LAYERS = 256, 512, 2
HEAD, KEY_HEADS = 64, 2
CONTEXT = 256
VOCABULARY = 512


def add_vocabulary(writer):
    """A prompt is read byte by byte. Every other token prints as its number."""
    kind = gguf.TokenType
    tokens = [("<unk>", kind.UNKNOWN), ("<s>", kind.CONTROL), ("</s>", kind.CONTROL)]
    tokens += [(f"<0x{byte:02X}>", kind.BYTE) for byte in range(256)]
    tokens += [(f"[{number}]", kind.NORMAL) for number in range(len(tokens), VOCABULARY)]
    writer.add_tokenizer_model("llama")
    writer.add_token_list([text for text, _ in tokens])
    writer.add_token_types([kind for _, kind in tokens])
    writer.add_token_scores([0.0] * VOCABULARY)


def add_weights(writer, random):
    def add_matrix(name, rows, columns, scale=1):
        weights = random.normal(0, scale / np.sqrt(columns), (rows, columns))
        writer.add_tensor(f"{name}.weight", weights.astype(np.float16))

    def add_norm(name):
        writer.add_tensor(f"{name}.weight", random.uniform(0.5, 1.5, WIDTH).astype(np.float32))

    add_matrix("token_embd", VOCABULARY, WIDTH, scale=np.sqrt(WIDTH) / 2)
    for layer in range(LAYERS):
        add_norm(f"blk.{layer}.attn_norm")
        add_matrix(f"blk.{layer}.attn_q", WIDTH, WIDTH)
        add_matrix(f"blk.{layer}.attn_k", KEY_HEADS * HEAD, WIDTH)
        add_matrix(f"blk.{layer}.attn_v", KEY_HEADS * HEAD, WIDTH)
        # Attention averages its values towards zero. Scaled up, it matters as much as the rest.
        add_matrix(f"blk.{layer}.attn_output", WIDTH, WIDTH, scale=2)
        add_norm(f"blk.{layer}.ffn_norm")
        add_matrix(f"blk.{layer}.ffn_gate", HIDDEN, WIDTH)
        add_matrix(f"blk.{layer}.ffn_up", HIDDEN, WIDTH)
        add_matrix(f"blk.{layer}.ffn_down", WIDTH, HIDDEN)
    add_norm("output_norm")
    add_matrix("output", VOCABULARY, WIDTH)


def write_model(path, seed):
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(CONTEXT)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(HIDDEN)
    writer.add_block_count(LAYERS)
    writer.add_head_count(WIDTH // HEAD)
    writer.add_head_count_kv(KEY_HEADS)
    writer.add_layer_norm_rms_eps(1e-5)
    add_vocabulary(writer)
    add_weights(writer, np.random.default_rng(seed))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()

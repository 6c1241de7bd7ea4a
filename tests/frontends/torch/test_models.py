"""Small models of each architecture in `transformers`, with random weights, and one real model."""

import numpy as np
import pytest
import torch
import transformers as hf
from torch.utils._pytree import tree_leaves

import tt_transforms as tt
from examples.generate_text import Generator
from tt_transforms.frontends.torch.constants import to_numpy

ENCODER = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 4, "intermediate_size": 48}
DECODER = {**ENCODER, "vocab_size": 50, "num_key_value_heads": 2, "use_cache": False}


def text(batch=2, length=12):
    mask = torch.ones(batch, length, dtype=torch.int64)
    mask[-1, length // 2 + 1 :] = 0
    return {"input_ids": torch.randint(3, 50, (batch, length)), "attention_mask": mask}


def image(size):
    return {"pixel_values": torch.randn(1, 3, size, size)}


def bert():
    return hf.BertModel(hf.BertConfig(**ENCODER, vocab_size=50, max_position_embeddings=16)), text()


def t5():
    config = hf.T5Config(
        vocab_size=50, d_model=32, d_kv=8, d_ff=48, num_layers=1, num_heads=4, use_cache=False
    )
    return hf.T5ForConditionalGeneration(config), text() | {"decoder_input_ids": torch.randint(50, (2, 5))}


def llama():
    return hf.LlamaForCausalLM(hf.LlamaConfig(**DECODER, tie_word_embeddings=True)), text()


def qwen():
    inputs = text()
    return hf.Qwen3ForCausalLM(hf.Qwen3Config(**DECODER, head_dim=16)), inputs | {
        "labels": inputs["input_ids"]
    }


def dinov2():
    return hf.Dinov2Model(hf.Dinov2Config(**ENCODER, image_size=40, patch_size=8)), image(24)


def convnext():
    config = hf.ConvNextConfig(num_stages=2, hidden_sizes=[8, 16], depths=[1, 1], layer_scale_init_value=1.0)
    return hf.ConvNextForImageClassification(config), image(32)


def efficientnet():
    blocks = {"kernel_sizes": [3, 5], "in_channels": [32, 16], "out_channels": [16, 24], "strides": [1, 2]}
    repeats = {"num_block_repeats": [1, 2], "expand_ratios": [1, 6], "depthwise_padding": []}
    scale = {"width_coefficient": 1.0, "depth_coefficient": 1.0, "hidden_dim": 1280, "initializer_range": 0.3}
    return hf.EfficientNetForImageClassification(hf.EfficientNetConfig(**blocks, **repeats, **scale)), image(
        32
    )


def assert_matches(kernel, model, inputs, tolerance=1e-4):
    with torch.no_grad():
        expected = tree_leaves(model(**inputs))
    for result, wanted in zip(tree_leaves(kernel(**inputs)), expected, strict=True):
        assert result.dtype == to_numpy(wanted).dtype
        wanted = wanted.float().numpy()
        np.testing.assert_allclose(result.astype(np.float32), wanted, 0, tolerance * np.abs(wanted).max())


@pytest.mark.parametrize("make", [bert, t5, qwen, dinov2, convnext, efficientnet])
def test_matches_pytorch(make):
    torch.manual_seed(0)
    model, inputs = make()
    assert_matches(tt.compile(tt.load(model.eval(), **inputs), threads=1), model, inputs)


@pytest.mark.parametrize(
    "dtype", [torch.bfloat16, pytest.param(torch.float16, marks=pytest.mark.slow)], ids=str
)
def test_narrow_weights_stay_narrow(dtype):
    torch.manual_seed(0)
    model, inputs = llama()
    program = tt.load(model.eval().to(dtype), **inputs)
    factors = [op.operands[1] for op in program.ops if op.name == "linalg.matmul"]
    assert len(factors) == 8
    assert {each.constant.dtype for each in factors} == {to_numpy(model.lm_head.weight).dtype}
    assert_matches(tt.compile(program, threads=1), model, inputs, 4 * torch.finfo(dtype).eps)


@pytest.mark.slow
@pytest.mark.parametrize("make", [bert, llama])
def test_one_module_serves_every_batch_and_length(make):
    torch.manual_seed(0)
    model, inputs = make()
    sizes = {0: torch.export.Dim("batch"), 1: torch.export.Dim("length", max=16)}
    exported = torch.export.export(model.eval(), (), inputs, dynamic_shapes=dict.fromkeys(inputs, sizes))
    kernel = tt.compile(exported, threads=1)
    for batch, length in [(1, 1), (3, 16), (1, 7)]:
        assert_matches(kernel, model, text(batch, length))
    with pytest.raises(tt.Error, match="axis 1 of input_ids must be at most 16"):
        kernel(**text(1, 17))


def test_a_language_model_imports_with_its_cache_left_on():
    model, inputs = hf.Qwen2ForCausalLM(hf.Qwen2Config(**DECODER | {"use_cache": True})).eval(), text()
    (logits,) = tt.evaluate(tt.load(model, *inputs.values()), *map(to_numpy, inputs.values()))
    np.testing.assert_allclose(logits, model(**inputs).logits.detach(), atol=1e-5)


def test_minilm_embeds_padded_sentences():
    name = "sentence-transformers/all-MiniLM-L6-v2"
    model, tokenizer = hf.AutoModel.from_pretrained(name), hf.AutoTokenizer.from_pretrained(name)
    inputs = dict(
        tokenizer(["A short one.", "And one that is somewhat longer."], padding=True, return_tensors="pt")
    )
    kernel = tt.compile(tt.load(model, **inputs), threads=1)
    assert_matches(kernel, model, inputs)
    inputs["input_ids"][0, 1] = model.config.vocab_size
    with pytest.raises(tt.Error, match="an index of embedding is out of range: it must be from 0 to 30521"):
        kernel(**inputs)


@pytest.mark.slow
def test_the_example_generates_what_transformers_does():
    torch.manual_seed(0)
    model = hf.LlamaForCausalLM(hf.LlamaConfig(**DECODER, initializer_range=0.5, eos_token_id=None)).eval()
    prompt = torch.randint(3, 50, (1, 6))
    expected = model.generate(prompt, max_new_tokens=8, do_sample=False)[0, 6:].tolist()
    assert list(Generator(model, context=14, chunk=4).generate(prompt[0].tolist())) == expected

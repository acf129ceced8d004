"""The kernel and the matrix products against the literal network: conv1d on padded input."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn import functional

from protlore.model import convolution
from protlore.model.alphabet import CHANNELS, encode
from protlore.model.convolution import PADDED_LENGTH, Batch
from protlore.model.network import Network
from protlore.model.presets import Shape
from tests.world import random_protein

LENGTHS = [1, 7, 130, 1871, 1872, 1999, 2000]


def literal_windows(weights, sequences):
    padded = np.zeros((len(sequences), PADDED_LENGTH), np.int64)
    for row, codes in zip(padded, sequences, strict=True):
        row[: len(codes)] = codes
    one_hot = functional.one_hot(torch.from_numpy(padded), CHANNELS).transpose(1, 2).float()
    return [functional.conv1d(one_hot, weight.permute(2, 1, 0)) for weight in weights]


def literal(weights, sequences):
    return torch.stack([w.max(dim=2).values for w in literal_windows(weights, sequences)], dim=1)


def random_case(seed, widths, lengths, filters=64):
    rng = np.random.default_rng(seed)
    sequences = [rng.integers(0, CHANNELS, length, np.uint8) for length in lengths]
    arrays = (rng.normal(0, 0.05, (width, CHANNELS, filters)) for width in widths)
    return [torch.tensor(a, dtype=torch.float32, requires_grad=True) for a in arrays], sequences


def test_the_alphabet_is_the_authors():
    assert encode("ARVXUB").tolist() == [1, 2, 20, 0, 0, 0]


@settings(max_examples=25)
@given(
    st.integers(0, 2**32),
    st.lists(st.integers(1, 128), min_size=1, max_size=3),
    st.lists(st.sampled_from(LENGTHS) | st.integers(1, 2000), min_size=1, max_size=3),
)
def test_values(seed, widths, lengths):
    weights, sequences = random_case(seed, widths, lengths)
    expected = literal(weights, sequences)
    batch = Batch.of(sequences)
    kernel = convolution.differentiable_maxima(weights, batch).values
    torch.testing.assert_close(kernel, expected, atol=0.01, rtol=0)
    torch.testing.assert_close(
        convolution.matmul_maxima(weights, batch).values, expected, atol=1e-5, rtol=0
    )


def test_no_sum_overflows_at_either_extreme():
    weight = torch.zeros(128, CHANNELS, 32)
    weight[:, 1], weight[:, 2] = 3.0, -3.0
    sequences = [np.full(2000, code, np.uint8) for code in (1, 2)]
    maxima = convolution.differentiable_maxima([weight], Batch.of(sequences)).values
    torch.testing.assert_close(maxima, literal([weight], sequences), atol=0, rtol=0.003)


@pytest.mark.parametrize("path", [convolution.differentiable_maxima, convolution.matmul_maxima])
def test_gradients(path):
    weights, sequences = random_case(0, [8, 13, 128], LENGTHS)
    upstream = torch.randn(len(LENGTHS), 3, 64, generator=torch.Generator().manual_seed(0))
    # Where two windows all but tie, rounding may pick either, so no gradient is sent there.
    for layer, windows in enumerate(literal_windows(weights, sequences)):
        gaps = windows.amax(dim=2, keepdim=True) - windows
        upstream[:, layer] *= ~((gaps > 1e-6) & (gaps < 0.005)).any(dim=2)
    assert (upstream != 0).float().mean() > 0.8
    expected = torch.autograd.grad(literal(weights, sequences), weights, upstream)
    found = torch.autograd.grad(path(weights, Batch.of(sequences)).values, weights, upstream)
    torch.testing.assert_close(found, expected, atol=1e-5, rtol=0)


@pytest.fixture
def network():
    torch.manual_seed(0)
    return Network(Shape(widths=(8, 24), filters=32, hidden=(16,)), 10).eval()


def test_a_long_sequence_gets_the_best_of_its_windows(network):
    codes = encode(random_protein(0, 4000))
    windows = network.scores([codes[:2000], codes[1872:3872], codes[3744:]])
    np.testing.assert_allclose(network.scores([codes])[0], windows.max(axis=0), atol=1e-6)


def test_weights_survive_their_file(network):
    sequences = [encode(random_protein(0))]
    copy = Network.from_bytes(network.to_bytes(), Shape(widths=(8, 24), filters=32, hidden=(16,)))
    np.testing.assert_array_equal(copy.scores(sequences), network.scores(sequences))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_agrees_with_the_cpu(network):
    sequences = [encode(random_protein(n, n)) for n in (*LENGTHS, 5000)]
    expected = network.scores(sequences)
    np.testing.assert_allclose(network.cuda().scores(sequences), expected, atol=0.01)

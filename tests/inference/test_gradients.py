"""Gradients through the solve, against finite differences and PyTorch's dense solve."""

import pickle
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import saltree
from saltree.errors import OptionError
from saltree.inference import gradients, solve, solve_tensors
from saltree.inference.solvers import System


def random_energy(seed, shape, clamped=False):
    generator = np.random.default_rng(seed)
    graph = nx.connected_watts_strogatz_graph(7, 2 + 2 * (seed % 2), 0.5, seed=seed)
    nx.set_edge_attributes(graph, {e: generator.uniform(0.1, 3) for e in graph.edges}, "weight")
    evidence, confidence = generator.random((7, *shape)), generator.uniform(0.1, 2, 7)
    clamp = {3: evidence[0]} if clamped else None
    return saltree.energy(graph, evidence, confidence=confidence, clamp=clamp)


@given(st.integers(0, 999), st.sampled_from([(), (2,)]), st.booleans())
def test_gradients_agree_with_finite_differences(seed, shape, clamped):
    energy = random_energy(seed, shape, clamped)
    solution = solve(energy)
    found = gradients(solution, 3 * solution.mean**2)
    for name, slope in found._asdict().items():
        step = 1e-5 * np.random.default_rng(seed).normal(size=slope.shape)
        moved = (replace(energy, **{name: getattr(energy, name) + k * step}) for k in (1, -1))
        above, below = (np.sum(solve(each, "direct").mean ** 3) for each in moved)
        assert np.sum(slope * step) == pytest.approx((above - below) / 2, abs=1e-11)


def test_a_gradient_of_another_shape_is_refused():
    with pytest.raises(OptionError, match="shape"):
        gradients(solve(random_energy(0, (2,))), np.ones(7))


def tensors(shape):
    torch, energy = pytest.importorskip("torch"), random_energy(1, shape)
    y, c, w = (
        torch.tensor(each, requires_grad=True)
        for each in (energy.evidence, energy.confidence, energy.coupling)
    )
    return torch, y, c, torch.tensor(np.array([energy.first, energy.second])), w


@pytest.mark.parametrize("shape", [(), (1,), (3,)])
def test_the_layer_agrees_with_a_dense_solve_in_pytorch(shape):
    torch, y, c, ends, w = tensors(shape)
    y = y.reshape(7, *shape)
    incidence = torch.eye(7).double()[ends[0]] - torch.eye(7).double()[ends[1]]
    dense = torch.linalg.solve(c.diag() + incidence.T @ w.diag() @ incidence, c.diag() @ y)
    found = solve_tensors(y, c, ends, w)
    torch.testing.assert_close(found, dense)
    ours, theirs = (torch.autograd.grad(each.sin().sum(), (y, c, w)) for each in (found, dense))
    torch.testing.assert_close(ours, theirs)
    assert solve_tensors(y.float(), c, ends, w).dtype == torch.float32


def test_a_second_derivative_is_refused():
    torch, y, c, ends, w = tensors(())
    with pytest.raises(OptionError, match="first derivatives"):
        torch.autograd.grad(solve_tensors(y, c, ends, w).sum(), w, create_graph=True)


def test_the_layer_refuses_what_has_no_answer():
    _, y, c, ends, w = tensors(())
    for terms, cause in [
        ((y, c * 0, ends, w), "all 0"),
        ((y, c, ends + 1, w), "rows from 0 to 6"),
        ((y, c, ends, -w), "0 or more"),
        ((y / 0, c, ends, w), "finite"),
        ((y, c, ends.T, w), "shapes"),
        ((y.long(), c, ends, w), "floats"),
    ]:
        with pytest.raises(OptionError, match=cause):
            solve_tensors(*terms)


@pytest.mark.parametrize(("options", "count"), [({}, 1), ({"tol": 0.1}, 2), ({"method": "cg"}, 2)])
def test_gradients_take_the_prepared_solver_unless_it_is_a_rough_one(monkeypatch, options, count):
    energy, prepared, prepare = random_energy(1, ()), [], System.__init__
    monkeypatch.setattr(System, "__init__", lambda *given: prepared.append(prepare(*given)))
    solution = pickle.loads(pickle.dumps(solve(energy, **options)))
    found = gradients(solution, np.arange(7.0)).evidence
    assert len(prepared) == count
    dense = np.linalg.solve(energy.precision().toarray(), np.arange(7.0))
    np.testing.assert_allclose(found, energy.confidence * dense, rtol=1e-8)

"""The same posterior in NumPyro. A script for the peers' environment, which lacks our package.

As a skilled user would write it: float64, centered predictors, standardized crowding, the size
power once a plant, partly centered group effects, and the faster of dense and `segment_sum`.
"""

import pickle
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpyro.infer.hmc import hmc

numpyro.enable_x64()
Data = dict[str, Any]
_COEF = 7
_WARMUP = 75
_MOST_DENSE_CELLS = 20_000_000
_LONGEST_REAL_RUN = 60.0
# A run that is not made is credited with this many steps a draw, as few as NUTS ever takes here.
_FEWEST_STEPS = 7
_MOST_DENSE_METRIC = 500


def _kernel(data: Data, distance: np.ndarray, decay: Any) -> Any:
    match data["kernel"]:
        case 1:
            return jnp.exp(-decay * distance**2)
        case 2:
            return jnp.exp(-decay * distance)
        case 3:
            return jnp.exp(-decay * np.log(distance))
    return 1 / (decay + distance)


def _crowding(data: Data, layout: str) -> Callable[[Any, Any], Any]:
    """A function of decay and size exponent, with a row for each class."""
    shape = (data["n_classes"], data["n_focal"])
    if layout == "compressed":

        def from_nodes(decay: Any, exponent: Any) -> Any:
            by_size = data["projection"] @ _kernel(data, data["distance_nodes"], decay)
            by_size = by_size.reshape(shape[0], data["n_size_nodes"], -1)
            coordinates = jnp.exp(exponent * data["log_size_nodes"]) @ by_size
            return jnp.einsum("cnr,cr->cn", data["vectors"], coordinates)

        return from_nodes
    segment = np.repeat(np.arange(np.prod(shape)), data["n_neighbors"].T.ravel())
    neighbor = data["neighbor"] - 1
    if layout == "segment_sum":

        def from_pairs(decay: Any, exponent: Any) -> Any:
            size_weight = jnp.exp(exponent * data["log_size"])[neighbor]
            weight = size_weight * _kernel(data, data["distance"], decay)
            sums = jax.ops.segment_sum(weight, segment, np.prod(shape), indices_are_sorted=True)
            return sums.reshape(shape[::-1]).T

        return from_pairs
    distance, mask = np.ones((shape[1], data["n_sizes"])), np.zeros((*shape, data["n_sizes"]))
    distance[segment // shape[0], neighbor] = data["distance"]
    mask[segment % shape[0], segment // shape[0], neighbor] = 1
    return lambda decay, exponent: (
        (mask * _kernel(data, distance, decay)) @ jnp.exp(exponent * data["log_size"])
    )


def _log_prior(value: Any, code: float, a: float, b: float, _: float) -> Any:
    families = {
        1: lambda: dist.Normal(a, b),
        2: lambda: dist.HalfNormal(a),
        4: lambda: dist.LogNormal(a, b),
        5: lambda: dist.Exponential(a),
        6: lambda: dist.Gamma(a, b),
    }
    return families[int(code)]().log_prob(value)


def _log_likelihood(data: Data, linked: Any, scalars: list[Any]) -> Any:
    if data["family"] == 1:
        return dist.Normal(linked, scalars[4]).log_prob(data["response"]).sum()
    if data["family"] == 4:
        alive = data["interval"] * jax.nn.log_sigmoid(linked)
        died = np.flatnonzero(data["count"] == 0)
        return alive @ data["response"] + jnp.log(-jnp.expm1(alive[died])).sum()
    if data["family"] == 5:
        return dist.Binomial(data["trials"], logits=linked).log_prob(data["count"]).sum()
    return (
        dist.NegativeBinomial2(linked * data["exposure"], scalars[6]).log_prob(data["count"]).sum()
    )


def _model(data: Data, layout: str) -> Callable[[Any], tuple[Any, Any]]:
    """Gives the potential energy, and the parameters in the user's units."""
    crowding_at, estimated = _crowding(data, layout), [at - 1 for at in data["estimated"]]
    effects = slice(_COEF + data["n_covariates"], _COEF + data["n_covariates"] + data["n_classes"])

    def model(free: Any) -> tuple[Any, Any]:
        scalars, total = list(data["typical"]), 0.0
        for k, at in enumerate(estimated):
            scalars[at] = jnp.exp(free[k]) if data["is_positive"][at] else free[k]
            total += free[k] * data["is_positive"][at]
        crowding, coef = (
            crowding_at(scalars[1], scalars[3]),
            jnp.array(scalars[_COEF : effects.start]),
        )
        center = crowding.mean(axis=1) * (not data["adds_sources"])
        spread = crowding.mean(axis=1) if data["adds_sources"] else crowding.std(axis=1)
        effect = jnp.array(scalars[effects]) / spread
        in_units = list(scalars)
        in_units[0] -= data["covariate_mean"] @ coef + effect @ center
        in_units[effects] = list(effect)
        linked = in_units[0] + data["covariates"] @ coef + effect @ crowding
        levels = free[len(estimated) :]
        if data["n_levels"]:
            sds = jnp.repeat(jnp.array(scalars[effects.stop :]), data["n_levels"])
            total += dist.Normal(0, sds ** data["centering"]).log_prob(levels).sum()
            levels = levels * sds ** (1 - data["centering"])
            *slopes, intercepts = levels.reshape(data["n_terms"], -1)[:, data["level"] - 1]
            linked += intercepts
            for c, slope in enumerate(slopes):
                linked += slope * (crowding[c] - center[c]) / spread[c]
        for at in estimated:
            is_users = data["prior_is_users"][at]
            total += _log_prior((in_units if is_users else scalars)[at], *data["priors"][at])
            if is_users and effects.start <= at < effects.stop:
                total -= jnp.log(spread[at - effects.start])
        reported = jnp.concatenate([jnp.array([in_units[at] for at in estimated]), levels])
        return -total - _log_likelihood(data, linked, scalars), reported

    return model


def _timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    began = time.process_time()
    return jax.block_until_ready(function(*arguments)), time.process_time() - began


def _gradient_seconds(data: Data, layout: str, free: np.ndarray) -> float:
    gradient = jax.grad(_model(data, layout), has_aux=True)
    points = free[: int(np.clip(5e7 / (data["n_pairs"] + 10 * data["n_focal"]), 10, 2000))]
    at_all = jax.jit(lambda rows: jax.lax.map(gradient, rows)).lower(points).compile()
    return min(_timed(at_all, points)[1] for _ in range(2)) / len(points)


def _sample(data: Data, layout: str, free: np.ndarray, draws: int = 1000) -> Data:
    model = _model(data, layout)
    start, step = hmc(lambda point: model(point)[0], algo="NUTS")

    def chain(point: Any, key: Any) -> Any:
        state = start(
            point,
            _WARMUP,
            step_size=0.5,
            adapt_mass_matrix=False,
            dense_mass=True,
            inverse_mass_matrix=np.cov(free.T),
            rng_key=key,
        )

        def move(state: Any, _: None) -> Any:
            state = step(state)
            return state, (state.z, state.num_steps)

        return jax.lax.scan(move, state, length=_WARMUP + draws)[1]

    keys, began = jax.random.split(jax.random.PRNGKey(1), 4), time.process_time()
    compiled = jax.jit(chain).lower(free[0], keys[0]).compile()
    compiling = time.process_time() - began
    runs = [_timed(compiled, *pair) for pair in zip(free[:: len(free) // 4], keys, strict=True)]
    reported = jax.jit(lambda rows: jax.lax.map(lambda point: model(point)[1], rows))
    return {
        "draws": np.array([reported(points[_WARMUP:]) for (points, _), _ in runs]),
        "gradients": float(sum(steps.sum() for (_, steps), _ in runs)),
        "cpu_seconds": sum(seconds for _, seconds in runs),
        "compile_seconds": compiling,
    }


def measure(exact: Data, scale: float, compressed: Data, free: np.ndarray) -> Data:
    fits_dense = exact["n_focal"] * exact["n_sizes"] * exact["n_classes"] < _MOST_DENSE_CELLS
    layouts = ["segment_sum", "dense"] if fits_dense else ["segment_sum"]
    gradient, layout = min((_gradient_seconds(exact, one, free) * scale, one) for one in layouts)
    quick = _gradient_seconds(compressed, "compressed", free)
    if quick * 40_000 < _LONGEST_REAL_RUN and free.shape[1] <= _MOST_DENSE_METRIC:
        short = _sample(compressed, "compressed", free) | {"method": "run in full"}
    else:
        steps = 4 * (_WARMUP + 1000) * _FEWEST_STEPS
        short = {"draws": None, "gradients": steps, "cpu_seconds": quick * steps}
        short |= {"compile_seconds": np.nan, "method": f"{_FEWEST_STEPS} steps a draw"}
    short |= {"gradient_seconds": quick, "extrapolated": short["draws"] is None}
    long = short | {"cpu_seconds": gradient * short["gradients"], "extrapolated": True}
    long |= {"gradient_seconds": gradient, "method": f"{layout} gradient time x those steps"}
    if scale == 1 and gradient * 40_000 < _LONGEST_REAL_RUN / 2:
        long |= _sample(exact, layout, free) | {
            "method": f"{layout}, run in full",
            "extrapolated": False,
        }
    return {"numpyro": long, "numpyro_compressed": short}


if __name__ == "__main__":
    task, answer = map(Path, sys.argv[1:])
    answer.write_bytes(pickle.dumps(measure(**pickle.loads(task.read_bytes()))))

"""Solving an MDP, and evaluating a policy."""

import dataclasses
import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np

from tuiyan.core.errors import InputError, in_range, one_of, quoted, whole_number
from tuiyan.core.language import Text, listing, say
from tuiyan.core.limits import TIME_LIMIT
from tuiyan.core.loops import should_compile
from tuiyan.core.native import Engine
from tuiyan.core.progress import progress_bar, report
from tuiyan.rl import planning
from tuiyan.rl.mdp import MDP
from tuiyan.rl.planning import Stage
from tuiyan.rl.undiscounted import Exact, endless, solve_exactly

if TYPE_CHECKING:
    from tuiyan.working import Working

Method = Literal["auto", "value-iteration", "policy-iteration", "modified-policy-iteration"]
RECORDED_STAGES, MOST_POLICY_CELLS = 60, 2**28


@dataclass(frozen=True)
class Solution:
    """What `solve` or `evaluate` found.

    - `values`: one for each state. None is further than `error` from the true one.
    - `policy`: an action's number for each state; with a horizon, a row of them for each time; from `evaluate`, S × A
      probabilities.
    - `status`: "solved", "diverges" or "limit". For the last two, `reason` says why.
    """

    status: Literal["solved", "diverges", "limit"]
    values: np.ndarray
    policy: np.ndarray
    error: float
    sweeps: int
    reason: Text | None = None
    working: "Working | None" = field(default=None, repr=False, compare=False)


def solve(
    mdp: MDP,
    method: Method = "auto",
    *,
    tolerance: float = 1e-6,
    horizon: int | None = None,
    in_place: bool = False,
    evaluation_sweeps: int = 5,
    start_policy: Any = None,
    time_limit: float = TIME_LIMIT,
    engine: Engine = "auto",
    record: bool = False,
) -> Solution:
    """The best values and policy, to within `tolerance`: for ever, or for `horizon` steps.

    - `method`: "auto" is the fastest; but a working shows value iteration.
    - `in_place`: a sweep uses each new value at once.
    - `evaluation_sweeps`: between the improvements of modified policy iteration.
    - `start_policy`: where policy iteration begins. By default, each state's first action.
    """
    job, order = _Job(mdp, tolerance, time_limit, engine, record), _order(in_place)
    method = "value-iteration" if one_of("method", method, get_args(Method)) == "auto" and record else method
    zeros = np.zeros(len(mdp.states))
    if horizon is not None:
        return job.explained(
            job.count_down(whole_number("horizon", horizon, 1, MOST_POLICY_CELLS // len(zeros))), "horizon", "batch"
        )
    policy = (mdp.rewards > -np.inf).argmax(axis=1) if start_policy is None else mdp.read_policy(start_policy)
    policy = policy.argmax(axis=1) if policy.ndim == 2 and policy.max(axis=1).min() == 1 else policy
    exact = job.exactly(mdp)
    if exact and method == "policy-iteration" and not len(exact.loop) and len(endless(mdp.following(policy)[0])):
        policy = _ending(mdp, exact)
        job.notes.append(say("The first policy might never end, so with γ = 1 one that does is taken in its place."))
    stages = {
        "auto": planning.fastest(mdp, tolerance, job.is_compiled),
        "value-iteration": planning.value_iteration(mdp, zeros, order, job.is_compiled),
        "policy-iteration": planning.policy_iteration(mdp, policy, tolerance, job.is_compiled),
        "modified-policy-iteration": planning.modified_policy_iteration(
            mdp, policy, whole_number("evaluation_sweeps", evaluation_sweeps, 1), order, job.is_compiled
        ),
    }[method]
    if exact and method == "policy-iteration" and (len(exact.loop) or len(endless(mdp.following(policy)[0]))):
        stages = iter([Stage("solution", exact.values, exact.policy)])
    return job.explained(job.run(stages, exact), method, order)


def evaluate(
    mdp: MDP,
    policy: Any = "random",
    *,
    tolerance: float = 1e-6,
    in_place: bool = False,
    time_limit: float = TIME_LIMIT,
    engine: Engine = "auto",
    record: bool = False,
) -> Solution:
    """A policy's values. See `MDP.read_policy` for its forms."""
    job = _Job(mdp, tolerance, time_limit, engine, record)
    shares, order = mdp.read_policy(policy), _order(in_place)
    single = planning.recast(mdp, *mdp.following(shares))
    stages = (
        planning.policy_evaluation(mdp, shares, np.zeros(len(shares)), order, job.is_compiled)
        if record
        else planning.fastest(single, tolerance, job.is_compiled)
    )
    return job.explained(dataclasses.replace(job.run(stages, job.exactly(single)), policy=shares), "evaluation", order)


def _order(in_place: bool) -> Any:
    return "forward" if in_place else "batch"


def _ending(mdp: MDP, exact: Exact) -> np.ndarray:
    """Acting at random ends wherever anything does, and gives policy iteration something to do."""
    shares = mdp.read_policy("random")
    return exact.policy if len(endless(mdp.following(shares)[0])) else shares


class _Job:
    def __init__(self, mdp: MDP, tolerance: float, time_limit: float, engine: Engine, record: bool) -> None:
        if not isinstance(mdp, MDP):
            raise InputError(say("Expected an rl.MDP, not {value}.", value=quoted(mdp)), "mdp")
        self.mdp, self.tolerance, self.record = mdp, in_range("tolerance", tolerance, 1e-300), record
        self.notes: list[Text] = []
        self.time_limit, self.kept = in_range("time_limit", time_limit), list[Stage]()
        self.is_compiled = should_compile(
            engine, "sweeps", (mdp.matrix.nnz + 3 * mdp.rewards.size) * min(10 * planning.horizon(mdp) + 1, 200)
        )

    def exactly(self, mdp: MDP) -> Exact | None:
        with progress_bar():
            return solve_exactly(mdp, self.is_compiled) if mdp.discount == 1 else None

    def _paced(self, stages: Iterator[Stage]) -> Iterator[Stage]:
        """Ends at the time limit, which does not count the first sweep's compiling."""
        began = reported = None
        with progress_bar():
            for self.sweeps, stage in enumerate(stages, 1):
                if self.record and len(self.kept) < RECORDED_STAGES:
                    self.kept.append(stage._replace(policy=stage.policy.copy()))
                yield stage
                now = time.perf_counter()
                began, reported = began or now, reported or now
                if now - began >= self.time_limit:
                    return
                if now - reported > 0.05:
                    report(say("Sweep {number:,}", number=self.sweeps))
                    reported = now

    def run(self, stages: Iterator[Stage], exact: Exact | None) -> Solution:
        if exact:
            return self._toward(stages, exact)
        for stage in self._paced(stages):
            if stage.error <= self.tolerance or (
                self.sweeps % 16 == 0 and stage.error <= planning.noise(self.mdp, stage.values)
            ):
                return Solution("solved", stage.values, self._policy(stage), stage.error, self.sweeps)
        return Solution("limit", stage.values, stage.policy, stage.error, self.sweeps, self._late())

    def _policy(self, stage: Stage) -> np.ndarray:
        """Of equal actions the first, where it is cheap enough to be told apart from rounding."""
        if stage.kind != "backup" or len(stage.values) > 500:
            return stage.policy
        return planning.improved(self.mdp, stage.values)[0]

    def _toward(self, stages: Iterator[Stage], exact: Exact) -> Solution:
        """The answer is known. The sweeps are only for the working."""
        self.sweeps = 0
        for stage in self._paced(itertools.islice(stages, (6 if len(exact.loop) else RECORDED_STAGES) * self.record)):
            is_near = not len(exact.loop) and abs(stage.values - exact.values).max() <= self.tolerance
            if is_near and stage.kind != "solution":
                if stage.kind == "improvement" and not len(endless(self.mdp.following(stage.policy)[0])):
                    exact = exact._replace(policy=stage.policy)  # As good, and the one that the working arrived at.
                break
        if not len(exact.loop):
            return Solution("solved", exact.values, exact.policy, 0.0, self.sweeps)
        loop = listing(
            [*(self.mdp.states[state] for state in exact.loop[:12].tolist()), *["…"] * (len(exact.loop) > 12)]
        )
        if np.isposinf(exact.values).any():
            reason = say(
                "The values diverge: with γ = 1, the loop through {states} pays for ever. Use a discount or a horizon.",
                states=loop,
            )
        else:
            reason = say(
                "Some values diverge: with γ = 1, the loop through {states} may never end. Use a "
                "discount or a horizon.",
                states=loop,
            )
        return Solution("diverges", exact.values, exact.policy, np.inf, self.sweeps, reason)

    def count_down(self, horizon: int) -> Solution:
        stages = planning.value_iteration(self.mdp, np.zeros(len(self.mdp.states)), "batch", self.is_compiled)
        policies = np.zeros((horizon, len(self.mdp.states)), np.min_scalar_type(len(self.mdp.actions)))
        for done, stage in enumerate(self._paced(itertools.islice(stages, horizon)), 1):
            policies[-done] = stage.policy
        if self.sweeps < horizon:
            return Solution("limit", stage.values, policies[-self.sweeps :], np.inf, self.sweeps, self._late())
        return Solution("solved", stage.values, policies, 0.0, horizon)

    def _late(self) -> Text:
        return say("The search stopped at the time limit of {limit} s.", limit=self.time_limit)

    def explained(self, solution: Solution, method: str, order: str) -> Solution:
        if not self.record:
            return solution
        from tuiyan.rl.explain.planning import explain

        working = explain(self.mdp, self.kept, solution, method, order != "batch")
        working.conventions += self.notes
        return dataclasses.replace(solution, working=working)

"""Learning from experience: updates along an episode, learning curves, bandits and estimates."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tuiyan.core.language import listing, say
from tuiyan.rl.agents import Agent
from tuiyan.rl.bandits import Pulls, scores
from tuiyan.rl.episodes import Transition
from tuiyan.rl.explain.views import View
from tuiyan.rl.mdp import MDP
from tuiyan.rl.tabular import QTable, control
from tuiyan.working import Code, Table, Working, formula
from tuiyan.working.figures import clipped, curves, sample, short, term
from tuiyan.working.palette import heat
from tuiyan.working.scenes import Bars, Chart, Matrix

METHODS = {"q-learning": say("Q-learning"), "sarsa": say("SARSA"), "dqn": say("DQN"), "reinforce": say("REINFORCE")}
STRATEGIES = {"greedy": say("Greedy"), "epsilon-greedy": say("ε-greedy"), "ucb": say("UCB")}


def replay(table: QTable, transitions: Sequence[Transition], states: Sequence[str], actions: Sequence[str]) -> Working:
    code, name = Code.of(control), "sarsa" if table.is_on_policy else "q-learning"
    working = Working(
        METHODS[name],
        [
            say(
                "α = {rate} and γ = {discount}. Only the end of an episode has no future; a cut does.",
                rate=table.rate,
                discount=table.discount,
            )
        ],
        code=code,
    )
    working.conventions += [say("Every action is taken to be possible in every state.")] * (not table.is_on_policy)
    matrix = working.add_scene(
        Matrix(say("Q table"), list(map(clipped, states[:30])), list(map(clipped, actions[:10])))
    )
    working.add_step(say("The table before the episode."), line=code.line("env.reset"))
    scale, changed = max(abs(table.q).max(), *(abs(each.reward) for each in transitions)) or 1, (-1, -1)
    for cell, item in matrix.cells.items():
        item.set(heat(table.q[cell] / scale), short(table.q[cell]))
    for state, action, reward, onward, following, terminated in transitions:
        if table.is_on_policy and following < 0 and not terminated:
            working.add_step(
                say("The action in {state} is not given, so SARSA cannot make this update yet.", state=states[onward]),
                line=code.line("following ="),
            )
            continue
        old, chosen = table.q[state, action], following if table.is_on_policy else -1
        target, future = (
            table.target(reward, onward, chosen, terminated),
            0 if terminated else table.q[onward, chosen] if chosen >= 0 else table.best(onward),
        )
        table.update(state, action, target)
        source = (
            formula("Q(?, ?)", states[onward], actions[chosen])
            if chosen >= 0
            else formula(r"\max Q(?, \cdot)", states[onward])
        )
        sum_ = formula(
            r"r + \gamma \times ? = ? + ? \times ? = ?",
            source,
            reward,
            table.discount,
            term(future, 4),
            short(target, 4),
        )
        working.add_step(
            say(
                "In {state}, {action} pays {reward} and leads to {onward}.",
                state=states[state],
                action=actions[action],
                reward=reward,
                onward=states[onward],
            ),
            formula("r = ?", reward) if terminated else sum_,
            formula(
                r"Q(?, ?) \leftarrow ? + ? \times (? - ?) = ?",
                states[state],
                actions[action],
                short(old, 4),
                table.rate,
                short(target, 4),
                term(old, 4),
                short(table.q[state, action], 4),
            ),
            line=code.line("table.update"),
        )
        if changed in matrix.cells:
            matrix.cells[changed].set(heat(table.q[changed] / scale))
        if (changed := (state, action)) in matrix.cells:
            matrix.cells[changed].set("current", short(table.q[changed], 4))
    working.answer = [
        Table(
            say("Q table"),
            ["", *actions],
            [[name, *(short(q, 4) for q in row)] for name, row in zip(states, table.q, strict=True)],
        )
    ]
    return working


def learning_curves(groups: Sequence[Sequence[Agent]], floor: float = -np.inf) -> Chart:
    """A line for each method, the mean over its seeds; with one method, a thin line for each seed too."""
    count = max(max(len(agent.returns) for agents in groups for agent in agents), 1)
    ends = np.unique(np.linspace(0, count, min(count, 60) + 1).astype(int))

    def smoothed(agent: Agent) -> np.ndarray:
        return np.array([part.mean() if len(part) else np.nan for part in np.split(agent.returns, ends[1:-1])])

    each = [np.ma.masked_invalid([smoothed(agent) for agent in agents]) for agents in groups]
    lines = [
        (METHODS[agents[0].method], np.maximum(rows.mean(axis=0).filled(np.nan), floor))
        for agents, rows in zip(groups, each, strict=True)
    ]
    chart = curves(
        say("Learning curve"),
        (say("Episode"), say("Return")),
        ends[1:],
        lines,
        each[0].compressed() if len(groups) == 1 else (),
    )
    for row in each[0] if len(groups) == 1 < len(each[0]) else ():
        if row.count():
            chart.add(np.column_stack([ends[1:], row.data])[~np.ma.getmaskarray(row)], "plain")
    return chart


def explain_bandit(arms: Sequence[float], found: dict[str, Pulls], chosen: str, exploration: float) -> Working:
    working, pulls = Working(STRATEGIES[chosen]), len(found[chosen].regret)
    working.conventions = [
        say("Each arm is pulled once first. Of equal arms, the first is taken."),
        say("The charts are means over 100 runs. The steps and the table follow the first run, as wins / pulls."),
    ]
    lines = [(STRATEGIES[name], each.regret) for name, each in found.items()]
    working.add_scene(curves(say("Regret"), (say("Pulls"), say("Regret")), np.arange(1, pulls + 1), lines, 0))
    bars = working.add_scene(Bars(say("Pulls")))
    for number, (chance, count) in enumerate(list(zip(arms, found[chosen].counts, strict=True))[:20], 1):
        bars.add(listing([f"#{number}", chance], ": p = "), count, short(count, 1))
    table, (wins, counts) = (
        working.add_table(
            say("The first run"), ["t", say("Arm"), say("Reward"), *(f"#{n + 1}" for n in range(len(arms[:8])))]
        ),
        np.zeros((2, len(arms))),
    )
    working.add_step(say("Nothing is known about the arms yet."))
    for time, (arm, reward) in enumerate(found[chosen].first_run):
        marks, sums = scores(wins, counts, exploration * (chosen == "ucb")), []
        for a in np.flatnonzero(counts)[:5]:
            bonus = formula(r"+ ? \sqrt{(\ln ?) / ?}", exploration, time, counts[a]) if chosen == "ucb" else formula("")
            sums.append(formula(r"\#?\colon\; ? / ? ? = ?", a + 1, wins[a], counts[a], bonus, short(marks[a])))
        facts = {"arm": arm + 1, "reward": reward}
        working.add_step(
            say("Pull arm {arm}. It pays {reward}.", **facts)
            if arm == marks.argmax()
            else say("Explore: pull arm {arm} at random. It pays {reward}.", **facts),
            *sums,
        )
        wins[arm], counts[arm] = wins[arm] + reward, counts[arm] + 1
        table.add_row([time + 1, arm + 1, reward, *(f"{w:g}/{n:g}" for w, n in zip(wins[:8], counts, strict=False))])
    regrets = listing(listing([STRATEGIES[name], short(each.regret[-1], 1)], " ") for name, each in found.items())
    working.answer = [
        say("The mean regret after {count:,} {count:pull|pulls}: {regrets}.", count=pulls, regrets=regrets)
    ]
    return working


def explain_estimates(mdp: MDP, truth: np.ndarray, histories: list[tuple[Any, np.ndarray]], episodes: int) -> Working:
    """Each history is seeds × stages × states. The picture follows the first one's first seed."""
    working, (title, shown) = Working(say("Estimating values from episodes")), histories[0]
    view, is_seen = View(working, mdp, abs(truth).max()), (shown[:, -1] != 0).any(axis=0) | (truth == 0)
    counts = np.minimum(np.arange(1, shown.shape[1] + 1) * -(-episodes // 100), episodes)
    is_seen |= not is_seen.any()
    errors = [
        (name, np.sqrt(((each - truth)[:, :, is_seen] ** 2).mean(axis=2)).mean(axis=0)) for name, each in histories
    ]
    working.add_scene(curves(say("Error"), (say("Episode"), "RMSE"), counts, errors, 0))
    table = working.add_table(title, [say("Episode"), *(clipped(str(state)) for state in mdp.states[:16])])
    table.add_row([say("truth"), *map(short, truth[:16])])
    working.add_step(
        say("Monte Carlo waits for the return G. TD(0) uses its own estimate of the next state."),
        formula(r"V \leftarrow V + \alpha (G - V)"),
        formula(r"V \leftarrow V + \alpha (r + \gamma V' - V)"),
    )
    for stage in sorted({*range(min(5, len(counts))), *sample(len(counts), 15).tolist()}):
        working.add_step(say("{method} after {count:,} {count:episode|episodes}.", method=title, count=counts[stage]))
        view.show(shown[0, stage])
        table.add_row([counts[stage], *map(short, shown[0, stage, :16])])
    rows = [
        [mdp.states[state], short(truth[state]), *(short(each[0, -1, state]) for _, each in histories)]
        for state in range(min(len(truth), 150))
    ]
    working.answer = [
        say(
            "The error at the end, over {count} seeds: {errors}.",
            count=len(shown),
            errors=listing(listing([name, short(each[-1])], " ") for name, each in errors),
        ),
        Table(say("Values"), [say("State"), say("truth"), *(name for name, _ in histories)], rows),
    ]
    return working

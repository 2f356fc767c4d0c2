"""Questions of understanding. Each is written as: question | right answer | wrong | wrong | why."""

import random

from tuiyan.core.language import Piece, say
from tuiyan.quiz.exercise import Exercise, Part
from tuiyan.working import Working

BANK = {
    "search": [
        say(
            "When is breadth-first search sure to find a cheapest path? | When all steps cost the same | Whenever "
            "the graph is finite and connected | When there are no cycles | It finds the fewest steps, whatever "
            "they cost."
        ),
        say(
            "What does iterative deepening gain over breadth-first search? | It needs far less memory | It expands "
            "fewer nodes | It allows for unequal costs | It keeps only one path and its siblings, and repeats the "
            "shallow levels."
        ),
        say(
            "h₁ and h₂ are admissible. Which is always admissible too? | max(h₁, h₂) | h₁ + h₂ | 2 h₁ | Neither is "
            "above the true cost, so nor is the larger."
        ),
        say(
            "What does annealing become when T is nearly 0? | Hill climbing | A random walk | Breadth-first search "
            "| exp(−Δ/T) is then nearly 0 for every worse move."
        ),
    ],
    "games": [
        say(
            "How does alpha-beta's value at the root compare with minimax's? | It is always the same | It may be "
            "lower | It depends on the order of moves | Only branches that cannot matter are cut."
        ),
        say(
            "When does alpha-beta cut the most? | When the best moves are tried first | When the worst moves are "
            "tried first | When the leaves all differ | A good move gives a tight bound early."
        ),
        say(
            "What does plain MCTS do without? | An evaluation function | The rules of the game | Random numbers | "
            "It judges a position by playing it out."
        ),
        say(
            "What does a larger exploration constant do in UCT? | It spreads visits more evenly | It makes the tree"
            " deeper and narrower | It makes playouts longer | The bonus favours children with few visits."
        ),
    ],
    "go": [
        say(
            "Why did alpha-beta do badly at Go? | There are many moves, and positions are hard to judge | Each "
            "player has information that is hidden from the other | The game has chance in it | It needs both depth"
            " and a good evaluation."
        ),
        say(
            "What is the ko rule for? | To stop a position from repeating for ever | To make up for the advantage "
            "of Black's first move | To forbid suicide | Otherwise one stone could be taken back and forth."
        ),
        say(
            "Why can a group with two eyes not be captured? | The opponent cannot fill both at once | It has too "
            "many stones | It always has a liberty on the edge of the board | A stone played in either eye would "
            "have no liberty."
        ),
    ],
    "learn": [
        say(
            "The training error is low, and the test error is high. What is likely to help? | More data or a "
            "stronger penalty | A more flexible model with more features | More epochs | The model is overfitting."
        ),
        say(
            "Which rows should choose a model's settings? | The validation rows | The test rows | The training rows"
            " | The test is fair only if it has had no say in the model."
        ),
        say(
            "Which penalty makes some weights exactly 0? | L1 | L2 | Neither | Its pull stays the same however "
            "small the weight is."
        ),
        say(
            "What does naive Bayes assume? | Features are independent, given the class | The classes are equally "
            "likely | Each feature is independent of the class itself | That lets P(x ∣ y) be a product."
        ),
    ],
    "neural": [
        say(
            "What can many layers compute, if they have no activations? | Only a linear map | Any smooth function |"
            " Any Boolean function | A product of matrices is a matrix."
        ),
        say(
            "Why not start all weights at the same value? | The neurons of a layer would stay alike | The loss "
            "would be infinite from the very first step | The gradient would explode | They would all get the same "
            "gradient."
        ),
        say(
            "Why has a convolution so few parameters? | It uses the same weights at every place | It has no biases "
            "| It looks at only a few of the image's pixels | One kernel slides over the whole image."
        ),
        say(
            "Which fault does clipping mend? | Exploding gradients | Vanishing gradients | Overfitting | It only "
            "ever shortens a gradient."
        ),
    ],
    "vision": [
        say(
            "Why smooth an image before shrinking it? | To prevent aliasing | To sharpen the edges | To save memory"
            " | Detail that is too fine would come back as false patterns."
        ),
        say(
            "Which filter best removes lone black and white specks? | The median | The box | The Laplacian | An "
            "extreme value does not move the middle one."
        ),
        say(
            "What does non-maximum suppression do in Canny's detector? | It thins the edges | It links broken edges"
            " | It removes the blur | Only the ridge of the gradient stays."
        ),
    ],
    "text": [
        say(
            "Why are n-gram models smoothed? | So that unseen n-grams do not get probability 0 | To make the model "
            "smaller | To lower the perplexity on the training text | One zero would make the whole product 0."
        ),
        say(
            "What is the idf, log(N/df), of a word that is in every document? | 0 | 1 | The largest of all | The "
            "logarithm of 1 is 0."
        ),
        say(
            "What does attention spare a translator? | Squeezing the sentence into one vector | Having a vocabulary"
            " | Training on many pairs of translated sentences | The decoder can look back at each word."
        ),
    ],
    "zero": [
        say(
            "What is AlphaZero's policy trained to match? | What its own search chose | Experts' moves | The moves "
            "of random playouts | The search plays better than the network alone."
        ),
        say(
            "What takes the place of playouts in AlphaZero? | The network's value | Alpha-beta search | An opening "
            "book | A leaf is judged at a glance."
        ),
        say(
            "What does the prior do in PUCT? | It steers the early visits | It fixes the final move | It sets the "
            "depth | Its weight fades as a child is visited."
        ),
    ],
    "rl": [
        say(
            "What does a discount near 0 do? | It makes the agent short-sighted | It makes the agent explore | It "
            "makes the values diverge | Later rewards then count for almost nothing."
        ),
        say(
            "Why is Q-learning called off-policy? | It learns the greedy policy's values while it explores | It "
            "needs no policy | It changes its values only after each whole episode has ended | Its target has a "
            "max, whatever is done next."
        ),
        say(
            "What does value iteration need that Q-learning does not? | The transition probabilities | Rewards | A "
            "discount | Q-learning samples what value iteration sums."
        ),
    ],
}


def asked(chapter: str, random: random.Random, level: int) -> Exercise:
    parts, working = list[Part](), Working(say("Concepts"))
    for entry in random.sample(BANK[chapter], level):
        order = random.sample((1, 2, 3), 3)
        parts.append(Part(Piece(entry, 0), "choice", order.index(1), [Piece(entry, n) for n in order]))
        working.add_step(Piece(entry, 4))  # type: ignore[arg-type]
    return Exercise([], parts, lambda: [working])

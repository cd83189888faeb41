"""Back-propagation through other units."""

from scipy.special import expit

from drbm_edu.exercises import CodeProblem

LEVEL = "standard"
STATES = [-4, -3, -2, -1, 1, 2, 3, 4]  # no 0, whose term would be easier


def case(rng, size):
    shapes = {"x": size, "target": size - 1, "W1": (size, size + 1), "W2": (size + 1, size - 1)}
    return {name: rng.uniform(-0.5, 0.5, shape).round(2) for name, shape in shapes.items()}


def variant(rng):
    lower_states = sorted(rng.sample(STATES, 2))
    upper_states = sorted(rng.sample(STATES, 2))

    def solution(x, target, W1, W2):
        def mean_and_slope(alpha, low, high):
            chance = expit((high - low) * alpha)
            return low + (high - low) * chance, (high - low) ** 2 * chance * (1 - chance)

        p, lower_slope = mean_and_slope(x @ W1, *lower_states)
        q, upper_slope = mean_and_slope(p @ W2, *upper_states)
        by_upper_input = (q - target) * upper_slope
        by_lower_input = (W2 @ by_upper_input) * lower_slope
        return x[:, None] * by_lower_input

    return CodeProblem(
        rf"""
        A stack has two layers, and no biases. The lower layer's units take the states
        {lower_states}, and the upper layer's take {upper_states}. Each unit puts out its mean
        state, $A'(\alpha)$. The lower layer has the inputs `x @ W1` and puts out $p$. The upper one
        has the inputs `p @ W2` and puts out $q$.

        The loss is $\frac12 \sum_k (q_k - \text{{target}}_k)^2$. Return its slope in `W1`, as an
        array of the shape of `W1`.
        """,
        case=case,
        solution=solution,
        why=r"""
        A unit with the states $s < t$ is at $t$ with the chance $P = \sigma((t - s)\alpha)$. Its
        mean is $s + (t - s)P$, and the slope of that is $(t - s)^2 P (1 - P)$. The loss has the
        slope $q - \text{target}$ at the top. On the way down, multiply by each layer's own slope,
        and by the weights between them.
        """,
        mistakes={
            "That is the way downhill. The slope has the other sign.": (
                lambda *arguments: -solution(*arguments)
            )
        },
    )

"""Averaging after the activation, exactly."""

from drbm_edu.exercises import DerivationProblem

LEVEL = "standard"
NUMBERS = [-4, -3, -2, 2, 3, 4]


def variant(rng):
    low, high = sorted(rng.sample(NUMBERS, 2))
    weight = rng.choice(NUMBERS)
    bias = rng.choice([-1, 1]) * rng.randint(2, 7)
    low_term, high_term = f"(1 - p) e^({weight * low}w)", f"p e^({weight * high}w)"
    return DerivationProblem(
        rf"""
        A unit has the bias ${bias}$, and $n$ independent inputs, each with the weight ${weight}w$.
        An input is ${high}$ with chance $p$, and otherwise ${low}$. So if $k$ inputs are high, the
        summed input is $S(k)$. The unit puts out $e^S$, and for once the average after the
        activation needs no approximation. Find it. In a line, the binomial coefficient is
        `binomial(n, k)`.
        """,
        symbols="p w n",
        given=[f"S(k) = {bias} + ({weight}w) ({high}k + ({low})(n - k))", "0 < p < 1"],
        question="Σ(binomial(n, k) p^k (1 - p)^(n - k) e^(S(k)), (k, 0, n))",
        goal="Write it with no sum and no S.",
        steps=[
            (
                f"e^({bias}) Σ(binomial(n, k) p^k (1 - p)^(n - k) "
                f"e^({weight * high}w k) e^({weight * low}w (n - k)), (k, 0, n))",
                "The exponential of a sum is a product, and the bias comes out.",
            ),
            (
                f"e^({bias}) Σ(binomial(n, k) ({high_term})^k ({low_term})^(n - k), (k, 0, n))",
                "Gather what has the power $k$, and what has the power $n - k$.",
            ),
            (
                f"e^({bias}) ({high_term} + {low_term})^n",
                "By the binomial theorem, the average is a product of one average for each input.",
            ),
        ],
    )

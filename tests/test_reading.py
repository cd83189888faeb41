"""Lines of mathematics as text: what is read, what is refused, and what is shown."""

import random

import pytest
import sympy as sp
from sympy import exp, log

from drbm_edu.symbolic import indexed, sigmoid, steps
from drbm_edu.symbolic.lines import as_written
from drbm_edu.symbolic.printing import Printer
from drbm_edu.symbolic.tidying import tidied
from drbm_edu.symbolic.vocabulary import Vocabulary

c, v, W, p, N, a0, e0, low, lam = SYMBOLS = sp.symbols(
    "c v W p N alpha_0 e_0 low lambda", real=True
)
s, k, A = indexed("s"), sp.Symbol("k", real=True), sp.Function("A")


def read(text):
    return as_written(text, "The line", Vocabulary([*SYMBOLS, s, A]))


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        ("e^(c + vW) / (1 + e^(c + vW))", exp(c + v * W) / (1 + exp(c + v * W))),
        ("p(1 − p)", p * (1 - p)),
        ("1 – p", 1 - p),
        ("σ(α₀)", sigmoid(a0)),
        ("expit(2+5W) + scipy.special.expit(v)", sigmoid(2 + 5 * W) + sigmoid(v)),
        ("2cosh(alpha_0)", 2 * sp.cosh(a0)),
        ("alpha0 + α0 + α_{0} + alpha[0]", 4 * a0),
        ("1/2", sp.S.Half),
        ("0.1 + .2 + 1e-1", sp.Rational(2, 5)),
        ("½p²", p**2 / 2),
        ("p⁻¹ · v × W ÷ c", v * W / (p * c)),
        ("e^2v", exp(2) * v),
        ("e^-v + e**{c + v}", exp(-v) + exp(c + v)),
        ("c/vW", c / v * W),
        ("2e0", 2 * e0),
        ("(c + v)[c − v]", (c + v) * (c - v)),
        ("p log p + ln(low)", p * log(p) + log(low)),
        ("cosh²(v) − cosh^2(c)", sp.cosh(v) ** 2 - sp.cosh(c) ** 2),
        ("√2 + √(1 + p) + |c|", sp.sqrt(2) + sp.sqrt(1 + p) + abs(c)),
        ("λ + lam + lambda", 3 * lam),
        ("sp.exp(c) * symbolic.sigmoid(v)", exp(c) * sigmoid(v)),
        ("Σ(s_k p^k, (k, 0, N))", sp.Sum(s[k] * p**k, (k, 0, N))),
        ("s[N + 1] s₁", s[N + 1] * s[1]),
        ("d/dv (vW) + ∂/∂c log(c)", sp.Derivative(v * W, v) + sp.Derivative(log(c), c)),
        ("c dp/dv + d(vW)/dv", c * sp.Derivative(p, v) + sp.Derivative(v * W, v)),
        ("d log(1 + e^(vW))/dW", sp.Derivative(log(1 + exp(v * W)), W)),
        ("d/dlow (low)", sp.Derivative(low, low)),
        ("∂A(v)/∂v", sp.Derivative(A(v), v)),
        ("0 < p ≤ 1", sp.And(sp.Lt(0, p), p <= 1)),
    ],
)
def test_text_is_read_as_on_paper(text, formula):
    assert tidied(read(text)) == formula


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("c + z", "z has no meaning here. The symbols are c, v, W"),
        ("alpha_1", "alpha_1 has no meaning"),
        ("v2", "v2 has no meaning"),
        ("p[0]", r"p\[0\] has no meaning"),
        ("tanh 2v", "Put brackets"),
        ("(c + v", "brackets do not match"),
        ("c +", "nothing to act on"),
        ("exp", "lacks brackets"),
        ("0,5", "point in a decimal"),
        ("log(c, 2)", "wrong arguments"),
        (r"\frac{c}{v}", "without LaTeX"),
        ("", "empty"),
        ("c + " * 200 + "c", "over 500 characters"),
        ("(" * 50 + "c" + ")" * 50, "too deeply nested"),
        ("c^" * 100 + "c", "too deeply nested"),
        ("-" * 400 + "c", "too deeply nested"),
        ("9^9^9^9", "too large"),
        ("10^(c + 1e9)", "too large"),
        ("e^(1e9 log(10))", "too large"),
        ("factorial(10^9)", "too large"),
    ],
)
def test_a_line_that_cannot_be_read_is_refused_with_the_cause(text, words):
    with pytest.raises(ValueError, match=words):
        read(text)


@pytest.mark.parametrize(
    "code", ["open({!r}, 'w')", "__import__('os').mkdir({!r})", "exp({!r})", "c.__class__"]
)
@pytest.mark.parametrize("is_open", [False, True])
def test_text_runs_no_code(code, is_open, tmp_path):
    with pytest.raises(ValueError, match="cannot be read"):
        as_written(code.format(str(tmp_path / "made")), "It", Vocabulary([c], is_open=is_open))
    assert not list(tmp_path.iterdir())


def test_any_jumble_is_read_or_refused():
    rng = random.Random(0)
    pieces = [*"cvp12e()()+-/^*,=<.[]_'|²₀∂ ", "log", "Σ", "d/dv", "s", "A", "min", "oo", "0"]
    n_read = 0
    for _ in range(3000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 8)))
        try:
            formula = read(text)
        except ValueError as error:
            assert "cannot be read" in str(error), text
        else:
            n_read += bool(Printer(from_text=True).doprint(formula))
    assert n_read > 100


def test_reading_agrees_with_python_on_random_formulas():
    rng = random.Random(0)

    def formula(depth):
        """As text, and as a number."""
        if not depth:
            return rng.choice([("c", 0.3), ("v", 1.4), ("2", 2), ("0.5", 0.5)])
        (a, x), (b, y) = formula(depth - 1), formula(rng.randrange(depth))
        return rng.choice(
            [
                (f"{a} + {b}", x + y),
                (f"{a} − ({b})", x - y),
                (f"({a})({b})", x * y),
                (f"({a}) / (1 + ({b})²)", x / (1 + y**2)),
                (f"(−({a})²)", -(x**2)),
                (f"σ({a})", 1 / (1 + float(exp(-x)))),
            ]
        )

    for _ in range(100):
        text, value = formula(3)
        assert float(tidied(read(text)).subs({c: 0.3, v: 1.4})) == pytest.approx(value), text


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("e^2v", r"e^{2} \, v"),
        ("W + c + 1", "W + c + 1"),
        ("1 + c + W", "1 + c + W"),
        ("(c/v) / (W/v)", r"\frac{\frac{c}{v}}{\frac{W}{v}}"),
        ("c − (v + W)", r"c - \left(v + W\right)"),
    ],
)
def test_a_line_is_typeset_as_it_was_read(text, latex):
    assert Printer(from_text=True).doprint(read(text)) == latex


def test_steps_takes_text_with_entries_functions_and_long_names(capsys):
    steps(
        "d/dW log(P[y])",
        ("x Σ(δ_m A'(α_m), (m, 1, C))", "the chain rule"),
        symbols="score",
        given=[
            "α[m] = xW + U[m] + c",
            "score[m] = d[m] + A(α[m])",
            "P[y] = e^score[y] / Σ(e^score[m], (m, 1, C))",
            "δ[m] = KroneckerDelta(m, y) − P[m]",
        ],
    )
    steps(exp(a0) * exp(c), ("e^(α₀ + c)", "text beside sympy"), given="c < 0")
    steps(
        "data/dreams + delta_0/delta_1", ("δ₀/δ₁ + data/dreams", "no slopes"), symbols="data dreams"
    )
    printed = capsys.readouterr().out
    assert printed.count("[proved]") == 3 and "for c < 0" in printed
    with pytest.raises(ValueError, match='symbols="sigmod"'):
        steps("sigmod(x)", ("σ(x)", "a slip of the pen"))
    with pytest.raises(ValueError, match="does not equal the start"):
        steps("Σ(α_j, (j, 1, n))", ("n α_j", "α_j changes with j"))

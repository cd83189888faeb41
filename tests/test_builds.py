"""Lesson 17's checks pass every sound design, and name each usual fault."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from builds.lesson import GIVEN, HELPERS, SOLUTIONS, STYLES, defined, solved
from nbclient import NotebookClient

from drbm_edu.exercises import grade
from drbm_edu.exercises.builds import passed
from drbm_edu.exercises.builds.faults import FAULTS, SYMPTOMS, examine
from drbm_edu.exercises.builds.stages import Staged
from drbm_edu.exercises.builds.time_limit import TooSlow, run_within
from drbm_edu.exercises.builds.trial import Trial
from drbm_edu.exercises.lessons.lesson_17 import EXERCISES
from drbm_edu.exercises.verdict import Wrong

ON_DIGITS = ["train_drbm", "train_stack"]


def advice(verdict):
    """What follows the list of stages, on one line."""
    return " ".join(verdict.message.split("\n\n", 1)[1].split())


def altered(name, old, new):
    """The lesson's solution with one change."""
    assert old in SOLUTIONS[name]
    return defined(name, STYLES["broadcasting"], SOLUTIONS[name].replace(old, new))


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("name", EXERCISES)
def test_each_style_passes_all_but_the_digits(name, style):
    stages = {claim: s for claim, s in EXERCISES[name].stages.items() if "digits" not in claim}
    for seed in range(1 if name.startswith("train") or style == "beginner" else 2):
        assert "passes" in Staged(stages).judge(name, defined(name, STYLES[style]), seed)


@pytest.mark.slow
@pytest.mark.parametrize("style", ["loops", "classes"])  # the solved lesson runs the third
@pytest.mark.parametrize("name", ON_DIGITS)
def test_each_style_reads_the_digits(name, style):
    verdict = grade(defined(name, STYLES[style]), seed=1)
    assert verdict.status == "right", verdict.message


STEP = "array + rate * slope"
LOOP_FAULTS = [
    ("rng.permutation(len(X))", "np.arange(len(X))", "never shuffled"),
    ("rng.permutation", "np.random.permutation", "argument rng"),
    ("rng.permutation(len(X))", "rng.integers(len(X), size=len(X))", "own label"),
    ("_val", "_test", "only the test rows"),
    ("data.X_train, data.y_train", "*data.train_and_val()", "only the validation rows"),
    ("_val", "_train", "for the training rows"),
    ("+ rate *", "- rate *", "downhill"),
    ("+ rate *", "+", "rate is missing"),
    ("+ rate *", "+ rate / len(rows) *", "mean already"),
    ("y[rows]", "y[first : first + batch_size]", "own label"),
    ("0, len(X), batch", "0, len(X) - batch_size + 1, batch", "3 of the 23"),
    ("guesses !=", "guesses ==", "share that is right"),
    ("np.mean(", "100 * np.mean(", "percentage"),
    ("break", "pass", "too long"),
    ("epoch - np.argmin(errors) >= patience", "epoch and errors[-1] >= errors[-2]", "too soon"),
    (
        "epoch - np.argmin(errors)",
        "np.sum(np.diff(np.minimum.accumulate(errors)) == 0)",
        "too soon",
    ),
    ("if np.argmin(errors) == epoch", "if True", "best epoch's"),
    ("best, errors", "best, errors[-1]", "one number for each epoch"),
    ("return best, errors", "best, errors", "returned nothing"),
]
USUAL_FAULTS = {
    "start_drbm": [
        ("0, 0.1", "0, 0", "all start at zero"),
        ("0, 0.1", "0.1, 0", "same weights"),
        ("0, 0.1", "0, 1", "Large weights"),
        ("rng.normal(0, 0.1, ", "rng.random(", "Large weights"),
        ("rng.normal", "np.random.normal", "argument rng"),
        ("(n_inputs, n_hidden)", "(n_hidden, n_inputs)", "shape (2, 4), but has (4, 2)"),
        (", np.zeros(n_classes)", "", "3 values where the check expects 4"),
        ("n_hidden, rng)", "n_hidden)", "start_drbm(n_inputs, n_classes, n_hidden, rng)"),
    ],
    "drbm_probabilities": [
        (" - scores.max(axis=1, keepdims=True)", "", "overflow"),
        ("scores.max(axis=1, keepdims=True)", "scores.max()", "overflow"),
        ("terms.max(axis=0)", "0", "overflow"),
        ("d + A", "A", "d is missing"),
        ("X @ W + c", "X @ W", "c is missing"),
        ("outer(states,", "outer([0, 1],", "given states"),
        ("shares.sum(axis=1, keepdims=True)", "shares.sum()", "add up to 1"),
        (
            "return shares / shares.sum(axis=1, keepdims=True)",
            "return np.log(shares / shares.sum())",
            "logarithms",
        ),
        ("X @ W", "X @ U", "last size of a"),
        ("alpha = (X @ W + c)[:, None, :] + U", "U += c; alpha = (X @ W)[:, None] + U", "changed"),
    ],
    "drbm_gradient": [
        ("delta[:, :, None]", "-delta[:, :, None]", "downhill"),
        ("for_c / len(X)", "for_c", "sum over the rows"),
        (" - drbm_probabilities(X, weights, states)", "", "surprise"),
        ("* activation", "* sigmoid((X @ W + c)[:, None] + U)", "activation"),
        (" - terms.max(axis=0)", "", "overflow"),
    ],
    "train_drbm": [
        *LOOP_FAULTS,
        (STEP, "np.add(array, rate * slope, out=array)", "keep a copy"),
        ("weights = [array", "moved = [array", "did not move"),
        ("order = rng.permutation(len(X))", "rng.shuffle(X); order = np.arange(len(X))", "changed"),
    ],
    "rbm_sample": [
        ("rng.random((len(V), len(c))) < ", "", "drawn h"),
        ("rng.random(V.shape) < ", "", "only zeros and ones"),
        ("rng.random(V.shape)", "0.5", "frequencies"),
        ("rng.random(V.shape)", "rng.random((len(V), 1))", "random number of its own"),
        ("W.T + b", "W.T", "b is missing"),
        ("W + c", "W", "c is missing"),
        ("range(k)", "range(1)", "That is one step."),
        ("range(k)", "range(k + 1)", "too many"),
        ("rng.random", "np.random.random", "argument rng"),
    ],
    "rbm_gradient": [
        ("len(V) - dreams.T", "len(V) + dreams.T", "minus the mean"),  # as B.6 is printed
        ("len(dreams)", "len(V)", "own count"),
        ("sigmoid(dreams @", "sigmoid(V @", "given the dreams"),
        ("for_W, V", "-for_W, V", "downhill"),
    ],
    "start_rbm": [("0, 0.1", "0, 0", "all start at zero"), ("0, 0.1", "0, 1", "Large weights")],
    "train_rbm": [
        ("+ rate", "- rate", "downhill"),
        ("weights = [array", "moved = [array", "hardly moved"),
        ("0, n_rows, batch", "0, n_rows - batch_size + 1, batch", "short last batch"),
        ("rng.permutation", "np.arange", "new order"),
        ("+ rate", "+ rate * len(batch)", "Follow the mean"),
        ("+ rate *", "+", "rate is missing"),
        ("batch = V[", "batch = V.astype(int)[", "not rounded"),
        ("zip(weights, slopes)", "zip(weights, [*slopes[:2], 0])", "c did not move"),
        ("order = rng", "dreams = V[:batch_size]; order = rng", "batch before it"),
        ("dreams if persistent", "0 * batch if persistent", "batch before it"),
        ("weights, k, rng", "weights, 1, rng", "run k steps"),
        ("dreams if persistent else batch", "batch", "batch before it"),
        ("dreams if persistent else batch", "dreams", "at the batch"),
        ("dreams if persistent", "V[:batch_size] if persistent", "batch before it"),
        (
            "dreams if persistent",
            "V[rng.integers(n_rows, size=10)] if persistent",
            "batch before it",
        ),
    ],
    "start_stack": [
        ("X = sigmoid(X @ W + c)", "pass", "RBM below it"),
        ("sigmoid(X @ W + c)", "X @ W + c", "B.7"),
        ("(W, c))", "(W, 0 * c))", "hidden biases"),
        ("in sizes", "in [*sizes, n_classes]", "none for the classes"),
        ("0, 0.1", "0, 1", "Large weights"),
    ],
    "stack_probabilities": [
        ('inference == "gaussian"', "False", 'the "conventional" inference'),
        ("np.pi * rho2 / 8", "rho2", "π/8"),
        ("W**2", "W", "W**2"),
        ("W**2", "abs(W)", "the answer is"),
        (" - scores.max(axis=1, keepdims=True)", "", "overflow"),
    ],
    "stack_gradient": [
        (" / len(X)", "", "sum over the rows"),
        ("for_q * q * (1 - q)", "for_q", "q(1 − q)"),
        ("2 * W *", "0 *", "A weight reaches its unit by two paths"),
        ("(1 - 2 * p)", "0", "reaches them by two paths"),
        ("return slopes", "return slopes[::-1]", "shape"),
    ],
    "train_stack": [
        *LOOP_FAULTS,
        ("y[rows], layers, inference", 'y[rows], layers, "gaussian"', "rate times the gradient"),
        ("X_val, layers, inference", 'X_val, layers, "conventional"', "inference, here too"),
        ("W + rate * dW", "np.add(W, rate * dW, out=W)", "keep a copy"),
    ],
}


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [(name, *fault) for name, faults in USUAL_FAULTS.items() for fault in faults],
)
def test_a_usual_fault_is_named(name, old, new, words):
    verdict = grade(altered(name, old, new))
    assert verdict.status == "wrong"
    assert words in advice(verdict), verdict.message


@pytest.mark.slow
def test_a_loop_that_passes_every_small_case_must_still_read_the_digits():
    verdict = grade(altered("train_drbm", "data.X_train, ", "data.X_train[:100], "))
    assert "the goal is 90%" in advice(verdict)


@pytest.mark.parametrize("name", EXERCISES)
def test_a_stub_is_unfinished_and_holds_back_the_later_cells(name, capsys):
    stub = defined(name, GIVEN[name])
    assert grade(stub).status == "unfinished"
    assert not passed("drbm", "rbm", "stack")
    assert name in capsys.readouterr().out


def test_passed_follows_the_latest_check():
    for name in ("start_rbm", "rbm_sample", "rbm_gradient", "train_rbm"):
        grade(defined(name, STYLES["broadcasting"]))
    assert passed("rbm")
    grade(altered("rbm_gradient", "for_W, V", "-for_W, V"))
    assert not passed("rbm")


def test_a_call_of_an_unfinished_function_is_explained():
    function = defined("train_drbm", STYLES["broadcasting"], GIVEN["drbm_gradient"])
    assert "Finish that one first" in advice(grade(function))


def spins():
    while True:
        print("still here")


def swallows():
    while True:
        try:  # noqa: SIM105
            np.ones(3).sum()
        except Exception:
            pass


def swallows_everything_for_a_while():
    for _ in range(3):
        try:  # noqa: SIM105
            spins()
        except BaseException:
            pass
    spins()


@pytest.mark.parametrize("endless", [spins, swallows, swallows_everything_for_a_while])
def test_an_endless_answer_gets_a_message_and_leaves_no_thread(endless, capsys):
    n_threads = threading.active_count()
    with pytest.raises(Wrong, match=r"(?s)still running after 0.05 seconds.*in s\w+, line"):
        Trial("endless", endless, seed=0).call({}, seconds=0.05)
    assert threading.active_count() == n_threads
    assert not capsys.readouterr().out


def test_the_limit_works_off_the_main_thread_and_lets_the_stop_button_through():
    def interrupted():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Trial("interrupted", interrupted, seed=0).call({})
    with ThreadPoolExecutor(1) as pool, pytest.raises(TooSlow):
        pool.submit(run_within, 0.05, swallows).result()


@pytest.mark.slow
@pytest.mark.parametrize("name", FAULTS)
def test_a_program_needs_both_its_cause_and_its_mend(name):
    cause = FAULTS[name].cause
    given, mended = (defined(name, HELPERS, source[name]) for source in (GIVEN, SOLUTIONS))
    assert "now mend" in examine(given, cause)[1].message
    assert examine(mended, cause)[1].status == "right"
    assert f'"{cause}")' in SOLUTIONS[name]


def test_a_wrong_cause_is_told_what_its_own_curve_would_be():
    program = defined("program_1", HELPERS, SOLUTIONS["program_1"])
    assert SYMPTOMS["leak"] in examine(program, " Leak")[1].message
    assert "one of these words" in examine(program, "bad luck")[1].message
    assert examine(program)[1].status == "unfinished"


@pytest.mark.slow
def test_a_lower_rate_does_not_mend_an_overflow():
    program = defined("program_3", HELPERS, GIVEN["program_3"].replace("0.1 *", "0.02 *"))
    assert "still gives nan" in examine(program, "overflow")[1].message


@pytest.mark.slow
def test_the_lesson_runs_with_its_solutions_pasted_in(tmp_path):
    notebook = solved()
    NotebookClient(notebook, kernel_name="python3").execute(cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    text = "".join(output.get("text", "") for output in outputs)
    assert text.count("passes every stage") == len(EXERCISES), text
    assert text.count("is mended") == len(FAULTS)
    assert "○" not in text
    assert not [output for output in outputs if output.get("name") == "stderr"]
    saved = Path(tmp_path, "my_boltzmann.py").read_text("utf-8")
    assert "drbm_edu" not in saved
    assert grade(defined("stack_gradient", saved)).status == "right"

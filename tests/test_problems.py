"""The bank in problems/: each variant can be solved, is like the others, and is one's own."""

import itertools
import re
import tomllib

import numpy as np
import problem_solvers
import pytest
import sympy as sp
from helpers import ROOT

from drbm_edu import units
from drbm_edu.course.problem_files import choose, load
from drbm_edu.course.problem_variants import draw, verify
from drbm_edu.exercises import CodeProblem, check_lines, grade
from drbm_edu.exercises.borrowing import own_work_only
from drbm_edu.formulas import sigmoid

BANK = {problem.name: problem for problem in map(load, choose(ROOT / "problems", []))}
CODE = [name for name, each in BANK.items() if isinstance(each.variant(0), CodeProblem)]
DERIVATIONS = [name for name in BANK if name not in CODE]


def solved_from_the_text(name, variant):
    return getattr(problem_solvers, name)(" ".join(variant.statement().split()))


def class_of(size, name):
    seeds, taken = [], set()
    for student in range(size):
        drawn = draw(BANK[name], "key", "ps1", f"s{student}", taken)
        seeds.append(drawn["seed"])
        taken.add(drawn["fingerprint"])
    return seeds


def test_the_bank_covers_each_lesson_and_level_and_is_half_derivations():
    assert len(BANK) >= 15 and len(DERIVATIONS) >= len(CODE)
    for names in (CODE, DERIVATIONS):
        assert {int(BANK[name].lesson) for name in names} == set(range(1, 10))
        assert {BANK[name].level for name in names} == {"routine", "standard", "hard"}


def test_the_guide_lists_the_bank():
    guide = (ROOT / "docs/problem-sets.md").read_text("utf-8")
    listed = dict(re.findall(r"`(\w+)`, (routine|standard|hard):", guide))
    assert listed == {name: problem.level for name, problem in BANK.items()}


@pytest.mark.parametrize("name", BANK)
def test_the_worked_solution_earns_the_marks_and_a_classmates_does_not(name):
    verify(BANK[name], 1, classmate=2)


@pytest.mark.parametrize("name", ["bend", "two_factors"])
def test_a_variant_that_a_classmates_answer_fits_is_refused(name):
    with pytest.raises(ValueError, match="one student's answer earns another's marks"):
        verify(BANK[name], 1, classmate=1)


@pytest.mark.parametrize("name", CODE)
def test_code_that_follows_the_text_earns_the_marks(name):
    variant = BANK[name].variant(3)
    assert grade(solved_from_the_text(name, variant), variant.exercise, seed=3).status == "right"


@pytest.mark.parametrize("name", CODE)
def test_the_papers_example_can_be_passed_by_heart_but_marking_cannot(name, capsys):
    variant = BANK[name].variant(4)
    check = variant.self_check(name)
    result = eval(re.search(r"result=(.*),", check)[1])
    for function in (solved_from_the_text(name, variant), lambda *_: result):
        exec(check, {"np": np, name: function})
        assert capsys.readouterr().out.startswith("✓")
    assert grade(lambda *_: result, variant.exercise, seed=4).status == "wrong"


@pytest.mark.parametrize("name", DERIVATIONS)
def test_a_paper_holds_no_result_and_the_question_is_no_answer(name, capsys):
    variant = BANK[name].variant(5)
    result = variant.steps[-1][0]
    assert result not in variant.self_check(name) + variant.statement()
    exec(variant.self_check(name), {name: lambda *_: variant.question})
    assert "All that you wrote is true, but" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["d/dx (x^2) x + x^2", "2x x + x^2", "3x^2"], "✓ your function is right"),
        (["d/dx (x^2) x + x^2", "2x + x^2", "3x^2"], "Line 2 is the first wrong line"),
        (["3x^2"], "show your working"),
        (["3x^2", "3 x^2", "3x²"], "show your working"),
        (["a = 1", "b = 2", "3x^2"], "show your working"),
        (["3x^2", "2x x + x^2", "d/dx (x^2) x + x^2"], "still holds a derivative"),
    ],
)
def test_a_derivation_is_checked_line_by_line(lines, words, capsys):
    check_lines(lambda x: lines, symbols="x", question="d/dx (x^3)", goal="Take the slope.")
    assert words in capsys.readouterr().out


@pytest.mark.parametrize(
    ("result", "words"), [("2t + 2", "is right"), ("4t", "With x = "), ("t^2", "Line 4 is")]
)
def test_a_piece_may_have_the_name_of_a_definitions_blank(result, words, capsys):
    lines = ["t = x + 1", "d/dx (f(t) + 2x)", "d/dx (t^2) + 2", result]
    task = {"symbols": "x", "given": ["f(t) = t^2", "g(t) = f(x + t) + 2x"], "goal": ""}
    check_lines(lambda x: lines, question="d/dx (g(1))", **task)
    assert words in capsys.readouterr().out


def test_an_answer_may_use_sigmoid_but_no_more_of_the_package():
    def variance(alpha):
        return units.Bernoulli().variance(alpha)

    exercise = CodeProblem(
        "", case=lambda rng, size: {"alpha": rng.random(size)}, solution=variance, why=""
    ).exercise
    with own_work_only():
        assert grade(lambda a: sigmoid(a) * sigmoid(-a), exercise).status == "right"
        assert "Your answer calls drbm_edu.units" in grade(variance, exercise).message
    assert grade(variance, exercise).status == "right"


def test_nothing_of_the_bank_is_installed():
    build = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["hatch"]["build"]
    folders = build["targets"]["wheel"]["only-include"]
    assert not {".", "problems", "tests"} & set(folders)
    secrets = [BANK[name].variant(0).working().splitlines()[0] for name in BANK]
    for path in itertools.chain(*((ROOT / folder).rglob("*.*") for folder in folders)):
        if path.suffix in (".py", ".md", ".ipynb"):
            text = path.read_text("utf-8")
            assert not [secret for secret in secrets if secret in text], path


@pytest.mark.slow
@pytest.mark.parametrize("name", CODE)
def test_a_class_of_80_solves_its_own_code_problems_and_no_others(name):
    seeds = class_of(80, name)
    variants = [BANK[name].variant(seed) for seed in seeds]
    answers = [solved_from_the_text(name, variant) for variant in variants]
    for seed, variant, own in zip(seeds, variants, answers, strict=True):
        cases = variant.exercise.cases(seed)
        for case in cases[::6]:
            expected = variant.solution(*case.values())
            np.testing.assert_allclose(own(*case.values()), expected, atol=1e-7)
        passing = variants
        for case in cases:
            expected = variant.solution(*case.values())
            passing = [
                each
                for each in passing
                if abs(each.solution(*case.values()) - expected).max() < 1e-5
            ]
            if len(passing) == 1:
                break
        assert passing == [variant]


@pytest.mark.slow
@pytest.mark.parametrize("name", DERIVATIONS)
def test_a_class_of_80_has_different_derivations_of_about_one_size(name):
    seeds = class_of(80, name)
    variants = [BANK[name].variant(seed) for seed in seeds]
    # Everyone's result, as it would be read on the first student's paper.
    results = [variants[0].exercise.in_full(variant.steps[-1][0]) for variant in variants]
    symbols = results[0].free_symbols
    point = {each: 3 if each.is_integer else 1 / sp.sqrt(ord(each.name[-1])) for each in symbols}
    values = sorted(result.evalf(30, subs=point) for result in results)
    assert all(high - low > 1e-20 * abs(low) for low, high in itertools.pairwise(values))

    assert all(result.free_symbols == symbols for result in results)
    assert len({len(variant.steps) for variant in variants}) == 1
    sizes = [sp.count_ops(result) for result in results]
    assert max(sizes) <= 1.6 * min(sizes)
    for seed, classmate in itertools.pairwise(seeds[:9]):
        verify(BANK[name], seed, classmate)

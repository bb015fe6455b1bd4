"""A distinction of cases."""

from ....proof.tree import Step
from ...document import Blocks, Series, ShowKernel, Text, Title


def explain(step: Step) -> Blocks:
    goal, cases = step.goal, [step.goal.simplified(case) for case in step.inference.cases]
    yield Title(Text("Cases"))
    yield Text("The argument depends on the constants. We take the cases @cases in turn.", cases=Series(cases))
    for child, case in zip(step.children, cases, strict=True):
        if child.steps and child.goal.factors != goal.factors:
            yield Text("Where @case, the kernel is", case=case)
            yield ShowKernel(child.goal)

"""The rule language: parse, print and compile."""

from umdr.expressions.arithmetic import far_beyond
from umdr.expressions.compiling import Instruction, Program, Section
from umdr.expressions.formulas import Formulas, weighted_sum
from umdr.expressions.language import ARITY, FUNCTIONS, Expression, Language, Load, Token, fold, subtree_end
from umdr.expressions.parsing import UnknownName, parse
from umdr.expressions.prefix import parse_rule
from umdr.expressions.printing import infix
from umdr.expressions.simplifying import simplify

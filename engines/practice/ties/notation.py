"""The names of mathematical signs, since a question often has the sign where its concept has the name."""

import re

# A sign with several meanings has them all: only those that name one of the course's concepts have any effect.
_NAMES = {
    r"∫|\\i+nt": "integral, integration, 积分",
    r"∑|\\sum": "sum, series, 级数",
    r"\\lim": "limit, 极限",
    r"\\frac\{d\w?\}\{d\w\}|d\w?/d[a-z]": "derivative, differentiation, 导数",
    r"∂|\\partial": "partial derivative, 偏导数",
    r"∇|\\nabla": "gradient, 梯度",
    r"\\log|\\ln": "logarithm, 对数",
    r"√|\\sqrt": "square root, 平方根",
    r"\\det": "determinant, 行列式",
    r"\\begin\{[pb]matrix\}": "matrix, 矩阵",
    r"\\vec": "vector, 向量",
    r"\\binom": "binomial coefficient, combination, 组合",
    r"∘|\\circ": "composition, 复合函数",
    r"χ²|\\chi\^2": "chi-squared, 卡方",
    r"\bP\(": "probability, 概率",
    r"\bO\(": "time complexity, big O, 时间复杂度",
    r"∪|\\cup": "union, 并集",
    r"∩|\\cap": "intersection, 交集",
    r"∖|\\setminus": "set difference, 差集",
    r"[⊂⊆]|\\subset(?:eq)?": "subset, 子集",
    r"×|\\times": "Cartesian product, cross product, 笛卡尔积",
    r"∧|\\land|\\wedge": "conjunction, 合取",
    r"∨|\\lor|\\vee": "disjunction, 析取",
    r"¬|\\neg|\\lnot": "negation, 否定",
    r"[∀∃]|\\forall|\\exists": "quantifier, 量词",
    r"⋈|\\bowtie|\\Join": "join, 连接",
    r"(?:π|\\pi)_": "projection, 投影",
    r"(?:σ|\\sigma)_": "selection, standard deviation, 选择",
    r"⇌|\\rightleftharpoons": "equilibrium, 化学平衡",
    r"(?:Δ|\\Delta )H": "enthalpy, 焓",
    r"(?:Δ|\\Delta )S": "entropy, 熵",
    r"(?:Δ|\\Delta )G": "Gibbs free energy, 吉布斯自由能",
}
_SIGN = re.compile("|".join(f"({sign})" for sign in _NAMES) + r"|\\[a-zA-Z]+")
_IN_ORDER = list(_NAMES.values())


def spelt_out(text: str) -> str:
    """With names in place of signs, and without TeX's other commands."""
    return _SIGN.sub(lambda sign: f" {_IN_ORDER[sign.lastindex - 1]}, " if sign.lastindex else " ", text)

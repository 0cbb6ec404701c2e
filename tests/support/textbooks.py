"""Two tiny model-written textbooks, and a larger made-up course whose true map is known."""

import random

from engines.concepts.engine import predict_pairs
from engines.concepts.records import Concept, Document, PairAnswer

BAKING = {
    "Dough": (
        "Dough is a mixture of flour and water. When flour meets water, its proteins swell. A baker judges dough "
        "by touch. Please hand in the homework by Friday."
    ),
    "Gluten": (
        "Gluten is the elastic network that forms in dough. Strong flour gives more gluten. Kneading lines up the "
        "gluten, and kneading by hand takes ten minutes. The windowpane test shows whether the gluten is ready. Do"
        " the windowpane test after kneading."
    ),
    "Yeast": (
        "Yeast is a fungus that lives on the sugar in flour. Stir the yeast into the dough. Living yeast gives off"
        " carbon dioxide, and the gluten traps the carbon dioxide. You may use a sourdough starter in its place."
    ),
    "Bulk fermentation": (
        "Bulk fermentation is the first rise of the dough. During bulk fermentation, the yeast fills the gluten "
        "with carbon dioxide. The desired dough temperature (DDT) sets the pace. Work out the DDT first, because a"
        " high DDT shortens bulk fermentation. Warm water raises the desired dough temperature."
    ),
    "Sourdough starters": (
        "A sourdough starter is a culture of wild yeast and lactic acid bacteria. Feed the sourdough starter with "
        "flour each day. In old sourdough starters, the lactic acid bacteria make the taste sharp. A sourdough "
        "starter slows bulk fermentation."
    ),
    "Oven spring": (
        "Oven spring is the last rise of the loaf. Heat expands the carbon dioxide from bulk fermentation, which "
        "causes oven spring. Weak gluten gives poor oven spring. Steam keeps the crust soft, so that the crust "
        "does not stop the oven spring."
    ),
}
BAKING_CONCEPTS = [
    "dough",
    "gluten",
    "yeast",
    "carbon dioxide",
    "bulk fermentation",
    "sourdough starter",
    "oven spring",
]

CALCULUS = {
    "函数": (
        "函数是数学中最基本的概念之一。设有两个变量，如果对于自变量的每一个值，因变量都有唯一的值与它对应，我"
        "们就称这种对应关系为函数。自变量的取值范围叫做函数的定义域，因变量的取值范围叫做值域。求定义域时，要"
        "注意分母不能为零。把两个函数套在一起，就得到复合函数。复合函数的定义域由里层的函数决定。本周的作业请"
        "同学们按时提交。"
    ),
    "极限": (
        "极限描述函数在某一点附近的变化趋势。当自变量无限接近某个数时，如果函数的值无限接近一个常数，这个常数"
        "就是极限。以零为极限的变量叫做无穷小。两个无穷小的和仍然是无穷小。求复合函数的极限时，可以先求里层的"
        "极限。有些极限要用导数才能算出。"
    ),
    "连续性": (
        "连续性是用极限来定义的。如果函数在一点的极限等于它在这一点的值，就说函数在这一点具有连续性。不满足连"
        "续性的点叫做间断点。间断点可能在定义域之外。由连续性可以推出介值定理。利用介值定理，我们可以判断方程"
        "是否有根。"
    ),
    "导数": (
        "导数是函数的瞬时变化率，它是一个极限。导数的几何意义是切线的斜率。知道了导数，就可以写出切线的方程。"
        "导数存在的函数一定具有连续性。求复合函数的导数要用链式法则。链式法则把里层的导数与外层的导数相乘。导"
        "数为零的点可能是极值，求极值是导数的重要应用。"
    ),
    "不定积分": (
        "不定积分是求导数的逆运算。如果一个函数的导数等于已知的函数，就称它为原函数。全体原函数叫做不定积分。"
        "计算不定积分常用换元法，换元法来自链式法则。请同学们完成课后的练习。"
    ),
    "定积分": (
        "定积分是和式的极限，它表示曲线下方的面积。具有连续性的函数都有定积分。微积分基本定理把定积分与原函数"
        "联系起来。根据微积分基本定理，先求不定积分，再代入端点，就得到定积分。换元法对定积分同样适用。"
    ),
    "微分方程": (
        "含有未知函数及其导数的方程叫做微分方程。解微分方程的基本方法是分离变量法。使用分离变量法时，先把变量"
        "分到两边，再求不定积分。微分方程的通解含有任意常数，由初始条件可以从通解中确定一个解。没有初始条件时"
        "，解不是唯一的。"
    ),
}

_THINGS = (
    "anchor violin glacier pepper ladder comet saddle harbor tulip engine pillow canyon magnet lemon castle "
    "feather tractor mirror whale candle desert hammer ribbon planet cheese bridge spider helmet river piano"
)


def chapters(book):
    return [Document(title, place, f"{title}\n{text}") for place, (title, text) in enumerate(book.items())]


def made_up_course(size=24):
    """Documents, concepts and an answer on every pair. The map is three chains, which run against the text's order."""
    chance = random.Random(0)
    names = _THINGS.split()[:size]
    documents = [Document(name, -place, f"{name}\nThis page is about {name}.") for place, name in enumerate(names)]
    answers = [
        PairAnswer(names[a], names[b], a < b and a % 3 == b % 3) for a in range(size) for b in range(size) if a != b
    ]
    chance.shuffle(answers)
    return documents, [Concept(name) for name in names], answers


def probabilities(*arguments, **options):
    return predict_pairs(*arguments, **options)[0]

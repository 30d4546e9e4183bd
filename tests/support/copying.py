"""Simulated classes for lesson 1: students who write alone, and copies of them in disguise."""

import ast
import copy
import re

from marginlab_grader.course.lessons import notebook_in, shipped_files
from marginlab_grader.demo.students import filled_in
from marginlab_grader.exercises import exercises_of
from marginlab_grader.notebook.sources import read_source
from marginlab_grader.similarity.handout import Handout
from marginlab_grader.similarity.work import Writing
from tests.support.notebooks import LESSON, blank, cell

# `{a|b}` is a choice, and a word in capitals stands for an entry of PHRASES or of NAMES.
PHRASES = {
    "SCORES": "{X @ w + b|np.dot(X, w) + b|X.dot(w) + b|b + X @ w|(X * w).sum(axis=1) + b"
    "|w @ X.T + b}",
    "ROWS": "{len(X)|X.shape[0]|len(y)|y.shape[0]|y.size}",
    "ZEROS": "{np.zeros(X.shape[1])|np.zeros(len(X[0]))|np.zeros_like(X[0], dtype=float)"
    "|0.0 * X[0]}",
    "WRONG": "{y[IDX] * (WV @ X[IDX] + BV) <= 0|(np.dot(X[IDX], WV) + BV) * y[IDX] <= 0"
    "|not y[IDX] * (X[IDX].dot(WV) + BV) > 0|y[IDX] * (np.sum(WV * X[IDX]) + BV) <= 0}",
    "STEP": "{WV = WV + y[IDX] * X[IDX]; BV = BV + y[IDX]|WV += y[IDX] * X[IDX]; BV += y[IDX]"
    "|WV, BV = perceptron_update(WV, BV, X[IDX], y[IDX])|BV += y[IDX]; WV = WV + X[IDX] * y[IDX]}",
}
NAMES = {
    "WV": "w weights theta coef",
    "BV": "b bias intercept b0",
    "IDX": "i j k row",
    "TMP": "s scores z out vals result",
    "NUM": "n_updates count total updates",
    "FLAG": "changed errors seen before",
    "ACC": "w_sum acc running total_w",
}
BODIES = {
    "predict": [
        "return np.where(SCORES >= 0, 1, -1)",
        "TMP = SCORES\nreturn {np.where(TMP < 0, -1, 1)|2 * (TMP >= 0) - 1|np.sign(TMP)}",
        "return np.array([{1 if TMP >= 0 else -1|-1 if TMP < 0 else 1} for TMP in SCORES])",
        "TMP = np.ones({len(X)|X.shape[0]}{|, dtype=int})\nTMP[SCORES < 0] = -1\nreturn TMP",
    ],
    "count_mistakes": [
        "return {int|}({np.sum|np.count_nonzero|sum}(y * (SCORES) <= 0))",
        "TMP = (SCORES) * y\nreturn {(TMP <= 0).sum()|len(TMP[TMP <= 0])|ROWS - np.sum(TMP > 0)}",
        "NUM = 0\nfor IDX in range(ROWS):\n if y[IDX] * ({w @ X[IDX]|X[IDX].dot(w)} + b) <= 0:\n"
        "  {NUM += 1|NUM = NUM + 1}\nreturn NUM",
    ],
    "add_bias_feature": [
        "return {np.hstack|np.column_stack}([np.ones(({len(X)|X.shape[0]}, 1)), X])",
        "TMP = np.ones(({len(X)|X.shape[0]}, 1))\nreturn np.concatenate((TMP, X), axis={1|-1})",
        "return {np.c_[np.ones(len(X)), X]|np.insert(X, 0, 1, axis=1)}",
    ],
    "perceptron_update": [
        "if y * ({w @ x|np.dot(w, x)|x.dot(w)} + b) <= 0:\n return w + {y * x|x * y}, b + y\n"
        "return {w|w.copy()}, b",
        "TMP = {w @ x|np.dot(x, w)|np.sum(w * x)} + b\nif TMP * y > 0:\n return w, b\n"
        "return w + y * x, {b + y|float(b + y)}",
        "if y * ({w @ x|np.dot(w, x)} + b) <= 0:\n w = w + y * x\n {b += y|b = b + y}\nreturn w, b",
    ],
    "train_perceptron": [
        "WV = ZEROS\nBV = {0|0.0}\nNUM = 0\nfor {_|epoch} in range(max_epochs):\n FLAG = False\n"
        " for IDX in range(ROWS):\n  if WRONG:\n   STEP\n   NUM += 1\n   FLAG = True\n"
        " if {not FLAG|FLAG == False}:\n  {break|return WV, BV, NUM}\nreturn "
        "WV, {BV|float(BV)}, NUM",
        "WV, BV, NUM = ZEROS, 0.0, 0\nfor _ in range(max_epochs):\n FLAG = 0\n"
        " for IDX in range(ROWS):\n  if WRONG:\n   STEP\n   FLAG += 1\n NUM += FLAG\n"
        " if {FLAG == 0|not FLAG|FLAG < 1}:\n  break\nreturn WV, BV, {NUM|int(NUM)}",
        "WV = ZEROS\nBV = NUM = FLAG = 0\n"
        "while FLAG < max_epochs and count_mistakes(WV, BV, X, y){| > 0| != 0}:\n"
        " for IDX in {range|np.arange}(ROWS):\n  if WRONG:\n   STEP\n   NUM += 1\n FLAG += 1\n"
        "return WV, BV, NUM",
    ],
    "train_averaged_perceptron": [
        "WV = ZEROS\nBV = TMP = 0.0\nACC = {ZEROS|WV.copy()}\nfor _ in range(epochs):\n"
        " for IDX in range(ROWS):\n  if WRONG:\n   STEP\n  {ACC += WV|ACC = ACC "
        "+ WV}\n  TMP += BV\n"
        "NUM = {epochs * ROWS|ROWS * epochs}\nreturn ACC / NUM, TMP / NUM",
        "WV, BV, ACC, TMP = ZEROS, 0, [], []\nfor _ in range(epochs):\n for IDX in range(ROWS):\n"
        "  if WRONG:\n   STEP\n  ACC.append({WV.copy()|np.array(WV)})\n  TMP.append(BV)\n"
        "return {np.mean(ACC, axis=0)|sum(ACC) / len(ACC)}, {np.mean(TMP)|sum(TMP) / len(TMP)}",
    ],
}
COMMENT = (
    "{compute|get|work out|check|find} {the|each|every} {score|margin|label|update}"
    "{| first| here| for this row| as in the notes| in one go}"
)
SENTENCES = {
    "written_first_step": [
        "{At the start|Initially|To begin with|At first} {the weights are|w and "
        "b are|everything is}"
        " {zero|0|all zeros}, {so|hence|which means} {each|every|any} {margin|product|value} "
        "{equals|is|comes out as|will be} {zero|0|nothing}.",
        "{The strict test|Their condition|That check|The comparison} {never fires|is always false"
        "|cannot hold|fails each time} {and|so|, therefore} {nothing|no weight|the model never} "
        "{changes|moves|gets updated|learns}.",
        "{It|The loop|Training|The algorithm} {stops|ends|quits|halts} {at once|after a single pass"
        "|immediately|straight away} {and|then} {hands back|reports|gives} "
        "{zeros|a useless model}.",
        "{With ours|Under our rule|Using less or equal} a {quiet|clean|silent} {epoch|pass|sweep} "
        "{proves|guarantees|tells us} {the data is separated|all points are "
        "right|no errors remain}.",
        "{A point|An example|A row} {lying|sitting|exactly} on the {line|boundary|plane} {may|can"
        "|could} {still|also} be {misclassified|labelled wrongly|an error}.",
    ],
    "written_averaging": [
        "{The final|The plain|The latest} {weights|vector|classifier} {keeps jumping|oscillates|"
        "bounces around|never converges} {because|since|as} {the data|the set|the sample} is "
        "{noisy|not separable|mixed up}.",
        "{Averaging|Taking the mean|The average} {smooths|damps|evens "
        "out|reduces} {these|those|the}"
        " {jumps|swings|wobbles|fluctuations} {over time|across visits|a lot|nicely}.",
        "{Good|Useful|Accurate} {weights|vectors|models} {last|survive|stay} "
        "{longer|for more steps}"
        " {and so|and therefore|and} {count more|get more say|weigh heavier}.",
        "{One|A single|That} {bad|wrong|flipped} {label|review|example} {shifts|pulls|drags} the "
        "{last|final} {weights|model} {fully|a long way|by a whole step} {but|while|whereas} the "
        "{mean|average} {hardly|barely|scarcely} {notices|budges|reacts}.",
    ],
}
OTHER_WORDS = {
    "so": "thus", "and": "plus", "the": "this", "because": "given that", "every": "each single",
    "weights": "parameters", "zero": "null", "never": "not ever", "a": "some", "model": "learner",
}  # fmt: skip


def chosen(template, rng):
    template = re.sub("|".join(PHRASES), lambda found: PHRASES[found[0]], template)
    while "{" in template:
        template = re.sub(r"\{([^{}]*)\}", lambda found: rng.choice(found[1].split("|")), template)
    return template


def own_code(name, rng):
    body = chosen(rng.choice(BODIES[name]), rng)
    for placeholder, names in NAMES.items():
        body = body.replace(placeholder, rng.choice(names.split()))
    lines = [re.sub("^ *", lambda found: "    " + found[0] * 4, line) for line in body.splitlines()]
    if rng.random() < 0.3:
        lines.insert(0, f"    # {chosen(COMMENT, rng)}")
    return HEADS[name] + "\n".join(lines) + "\n"


def own_text(name, rng):
    count = rng.randint(2, len(SENTENCES[name]))
    picked = sorted(rng.sample(range(len(SENTENCES[name])), count))
    return " ".join(chosen(SENTENCES[name][each], rng) for each in picked)


HEADS = {name: cell(blank(), name)["source"].rpartition('"""')[0] + '"""\n' for name in BODIES}
LISTED = {
    name: [each.source, *each.right_answers.values()]
    + [mistake.source for mistake in each.mistakes if not mistake.endless]
    for name, each in exercises_of(LESSON).items()
}


def independent_class(size, rng):
    """Each student makes every choice of phrasing afresh."""
    return [
        Writing(
            f"s{number}",
            f"Simulated {number}",
            {name: own_code(name, rng) for name in BODIES},
            {name: own_text(name, rng) for name in SENTENCES},
        )
        for number in range(size)
    ]


def pooled_class(size, rng, styles=6):
    """Each keeps mostly to one of a few styles, and else gives a listed answer, right or wrong."""
    pool, works = independent_class(styles, rng), []
    for number in range(size):
        style, work = rng.choice(pool), Writing(f"s{number}", f"Simulated {number}")
        for name, listed in LISTED.items():
            weights = [1 / rank for rank in range(1, len(listed) + 1)]
            in_style = rng.random() < 0.6
            work.code[name] = style.code[name] if in_style else rng.choices(listed, weights)[0]
        work.text = {name: rng.choice(pool).text[name] for name in SENTENCES}
        work.file = repr((work.code, work.text))
        works.append(work)
    return works


def reformatted(source, rng):
    return ast.unparse(ast.parse(source)) + "\n"


def renamed(source, rng):
    tree = ast.parse(source)
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    local = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    local -= {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    new = {name: f"v{rng.randrange(10**6)}" for name in sorted(local)}
    for name in names:
        name.id = new.get(name.id, name.id)
    return ast.unparse(tree) + "\n"


def padded(source, rng):
    tree = ast.parse(source)
    dead = f"unused = np.arange({rng.randrange(99)}) ** 2\nif False:\n    print('here', unused)"
    tree.body[0].body[1:1] = ast.parse(dead).body
    return ast.unparse(tree) + f"\n    # {chosen(COMMENT, rng)}\n"


def respelt(source, rng):
    class Respell(ast.NodeTransformer):
        def visit_BinOp(self, node):
            self.generic_visit(node)
            if isinstance(node.op, ast.MatMult):
                return ast.Call(ast.parse("np.dot", mode="eval").body, [node.left, node.right], [])
            if isinstance(node.op, ast.Mult | ast.Add):
                node.left, node.right = node.right, node.left
            return node

        def visit_AugAssign(self, node):
            value = ast.BinOp(node.target, node.op, self.visit(node.value))
            return ast.Assign([node.target], value, lineno=0)

    return ast.unparse(Respell().visit(ast.parse(source))) + "\n"


def split_up(source, rng):
    source = re.sub(r"(?m)^( +)if (.*):$", r"\1test = \2\n\1if test:", reformatted(source, rng))
    return re.sub(r"(?m)^    return (.*)$", r"    answer = \1\n    return answer", source)


def with_a_helper(source, rng):
    function = ast.parse(source).body[0]
    call = f"_{function.name}({', '.join(each.arg for each in function.args.args)})"
    return f"{source.replace('def ', 'def _', 1)}\n\ndef {call[1:]}:\n    return {call}\n"


def paraphrased(text, rng):
    sentences = re.split(r"(?<=\.) ", text)
    rng.shuffle(sentences)
    return " ".join(OTHER_WORDS.get(word, word) for word in " ".join(sentences).split())


CODE, TEXT = list(BODIES), list(SENTENCES)
# What is copied, and what is then done to its code and to its text.
DISGUISES = {
    "nothing changed": (CODE + TEXT, [], []),
    "renamed": (CODE + TEXT, [renamed], []),
    "reformatted and paraphrased": (CODE + TEXT, [reformatted], [paraphrased]),
    "dead code and comments": (CODE + TEXT, [renamed, padded], [paraphrased]),
    "operators respelt": (CODE + TEXT, [respelt, renamed], [paraphrased]),
    "statements split": (CODE + TEXT, [split_up, renamed], [paraphrased]),
    "helpers extracted": (CODE + TEXT, [renamed, with_a_helper], [paraphrased]),
    "only the code": (CODE, [renamed], []),
    "only the text": (TEXT, [], []),
    "only the second half": (CODE[-2:] + TEXT[-1:], [renamed], []),
}


def disguised(source, copier, disguise, rng):
    questions, code_changes, text_changes = DISGUISES[disguise]
    work = copy.deepcopy(copier)
    for name in questions:
        answer = source.answer(name)
        for change in code_changes if name in CODE else text_changes:
            answer = change(answer, rng)
        (work.code if name in CODE else work.text)[name] = answer
    return work


def plant_copies(works, rng):
    """One copy in each disguise. Returns the disguise of each pair."""
    planted, places = {}, rng.sample(range(len(works)), 2 * len(DISGUISES))
    for disguise, source, copier in zip(DISGUISES, places[::2], places[1::2], strict=True):
        works[copier] = disguised(works[source], works[copier], disguise, rng)
        planted[frozenset((works[source].student, works[copier].student))] = disguise
    return planted


def names_of(pairs):
    return [frozenset((pair.student_a, pair.student_b)) for pair in pairs]


def handout():
    source = read_source(notebook_in(shipped_files() / "solutions", LESSON))
    return Handout(blank()["cells"], source["cells"], LISTED)


def as_notebook(work):
    return filled_in(blank(), work.code | work.text)

"""A slow, plain simulator, written from the definitions alone. The engine is tested against it."""

import ast
import math

INF = math.inf


def rankable(value):
    return value if abs(value) < 1.7e308 else 1.7e308


def _guarded(function):
    def safe(*operands):
        try:
            return math.nan if any(map(math.isnan, operands)) else function(*operands)
        except OverflowError:
            return INF
        except ValueError:
            return math.nan

    return safe


ARITHMETIC = {
    name: _guarded(function)
    for name, function in {
        "Add": lambda a, b: a + b,
        "Sub": lambda a, b: a - b,
        "Mult": lambda a, b: a * b,
        "Div": lambda a, b: 1.0 if abs(b) < 1e-6 else a / b,
        "USub": lambda a: -a,
        "pos": lambda a: max(a, 0.0),
        "abs": abs,
        "min": min,
        "max": max,
        "sqrt": math.sqrt,
        "exp": math.exp,
        "log": lambda a: -INF if a == 0 else math.log(a),
    }.items()
}


def total(values):
    """Left to right: `sum` compensates for rounding in newer Pythons."""
    result = 0.0
    for value in values:
        result += value
    return result


class Shop:
    def __init__(self, instance):
        self.instance = instance
        self.p, self.r = instance.processing.tolist(), instance.release.tolist()
        self.machines = range(instance.machines)
        self.order = sorted(range(instance.jobs), key=self.r.__getitem__)
        self.t, self.memory = 0.0, 0.0
        self.free, self.work = instance.ready.tolist(), [0.0] * instance.machines
        self.placed = {}

    def options(self, j):
        return [i for i in self.machines if self.p[j][i] < INF]

    def released(self):
        return [j for j in self.order if self.r[j] <= self.t]

    def waiting(self):
        return [j for j in self.released() if j not in self.placed]

    def idle(self, i):
        return self.free[i] <= self.t

    def wait(self, i):
        return max(self.free[i] - self.t, 0.0)

    def pavg(self, j):
        return total(self.p[j][i] for i in self.options(j)) / len(self.options(j))

    def due(self, j):
        if self.instance.due is None:
            return self.r[j]
        return float(self.instance.due[j]) if self.instance.due[j] < INF else self.r[j] + 1e9

    def terminal(self, name, j, i):
        p, t, instance = self.p, self.t, self.instance
        return {
            "t": lambda: t,
            "pt": lambda: p[j][i],
            "pmin": lambda: min(p[j]),
            "pavg": lambda: self.pavg(j),
            "r": lambda: self.r[j],
            "dd": lambda: self.due(j),
            "w": lambda: float(instance.weight[j]),
            "we": lambda: float(instance.earliness_weight[j]),
            "wc": lambda: float(instance.completion_weight[j]),
            "MR": lambda: self.wait(i),
            "work": lambda: self.work[i],
            "ready": lambda: self.free[i],
            "memory": lambda: self.memory,
            "PAT": lambda: self.wait(p[j].index(min(p[j]))),
            "unit": lambda: total(map(self.pavg, self.released())) / len(self.released()),
            "wunit": lambda: total(instance.weight[self.released()].tolist()) / len(self.released()),
            "pbar": lambda: total(map(self.pavg, self.waiting())) / len(self.waiting()),
            "waiting": lambda: float(len(self.waiting())),
            "MRmin": lambda: min(map(self.wait, self.machines)),
            "MRmax": lambda: max(map(self.wait, self.machines)),
            "idle": lambda: float(self.idle(i)),
            "queued": lambda: total(p[k][i] for k in self.waiting() if p[k][i] < INF),
            "age": lambda: max(t - self.r[j], 0.0),
            "AR": lambda: max(self.r[j] - t, 0.0),
            "ttd": lambda: self.due(j) - t,
            "SL": lambda: max(self.due(j) - t - p[j][i], 0.0),
            "ct": lambda: self.wait(i) + p[j][i],
        }[name]()

    def value(self, node, j, i):
        """Python's own parser reads the expression, so the printer is checked too."""
        if isinstance(node, ast.Constant):
            return float(node.value)
        if isinstance(node, ast.Name):
            return self.terminal(node.id, j, i)
        if isinstance(node, ast.Call):
            name, operands = node.func.id, node.args
        else:
            name = type(node.op).__name__
            operands = [node.operand] if name == "USub" else [node.left, node.right]
        if name in ARITHMETIC:
            return ARITHMETIC[name](*(self.value(operand, j, i) for operand in operands))
        if name == "ifte":
            test = self.value(operands[0], j, i)
            return test if math.isnan(test) else self.value(operands[1 if test >= 0 else 2], j, i)
        return self.across(name, {k: self.value(operands[0], j, k) for k in self.options(j)}, i)

    @staticmethod
    def across(name, values, i):
        ordered = sorted(value for value in values.values() if not math.isnan(value))
        if name == "rank":
            return float(sorted(values, key=lambda k: rankable(values[k])).index(i))
        if name == "most":
            return ordered[-1] if ordered else -INF
        if name in ("least", "second"):
            return [*ordered, INF, INF][name == "second" and len(values) > 1]
        return total(values.values()) / (len(values) if name == "mean" else 1)

    def choice(self, job, machine):
        candidates = []
        for j in self.waiting():
            pick = min(self.options(j), key=lambda i: rankable(self.value(machine, j, i)))
            if self.idle(pick):
                candidates.append((j, pick))
        return min(candidates, key=lambda pair: rankable(self.value(job, *pair)), default=None)

    def start(self, j, i):
        self.free[i] = self.t + self.p[j][i]
        self.work[i] += self.p[j][i]
        self.placed[j] = i, self.t, self.free[i]

    def next_event(self):
        return min(moment for moment in self.r + self.free if moment > self.t)


def simulate(instance, rule):
    """The machine, start and end of each job."""
    texts = {name: ast.parse(text, mode="eval").body for name, text in rule._texts().items()}
    shop = Shop(instance)
    while len(shop.placed) < instance.jobs:
        pair = None
        if any(shop.idle(i) for j in shop.waiting() for i in shop.options(j)):
            pair = shop.choice(texts["job"], texts["machine"])
            if "remember" in texts:
                shop.memory = shop.value(texts["remember"], shop.waiting()[0], 0)
        if pair:
            shop.start(*pair)
        else:
            shop.t = shop.next_event()
    return [shop.placed[j] for j in range(instance.jobs)]

"""Answers to the manual's cookbook: for each recipe, three right ones and three wrong ones."""

LLOYD = """\
def kmeans(X, k):
    centres = {start}
    for _ in range({rounds}):
        labels = np.array([np.argmin([{distance} for c in centres]) for x in X])
        for j in set(range(k)) - set(labels):
            labels[j] = j
        centres = [X[labels == j].mean(axis=0) for j in range(k)]
    return {result}"""
MEANS = """\
class NearestMean:
    def fit(self, X, y):
        self.means = {{label: {centre} for label in set(y)}}
        return self

    def predict(self, X):
        return [min(self.means, key=lambda label: {distance}) for x in X]"""
STEPS = """\
def minimise(gradient, x):
    speed = 0
    for _ in range({steps}):
        speed = {momentum} * speed - {rate} * gradient(x)
        x = x + speed
    return x"""
SQUARED = "sum((x - c) ** 2)"
TO_THE_MEAN = "sum((x - self.means[label]) ** 2)"
EIGEN = "principal_axes = lambda X, k: np.linalg.eigh(np.cov(X.T))[1]"

RIGHT = {
    "kmeans": [
        LLOYD.format(start="X[-k:]", rounds=30, distance=SQUARED, result="labels"),
        LLOYD.format(start="X[:k]", rounds=30, distance=SQUARED, result="list(k - 1 - labels)"),
        "from sklearn.cluster import KMeans\n"
        "kmeans = lambda X, k: KMeans(k, init='random', n_init=1, tol=0).fit_predict(X)",
    ],
    "principal_axes": [
        EIGEN + ".T[::-1][:k]",
        "principal_axes = lambda X, k: (-np.linalg.svd(X - X.mean(0))[2][:k]).tolist()",
        "from sklearn.decomposition import PCA\n"
        "principal_axes = lambda X, k: PCA(k).fit(X).components_",
    ],
    "NearestMean": [
        MEANS.format(centre="X[y == label].mean(axis=0)", distance=TO_THE_MEAN),
        "from sklearn.neighbors import NearestCentroid as NearestMean",
        "class NearestMean:\n"
        "    def fit(self, X, y):\n"
        "        self.table = pd.DataFrame(X).groupby(y).mean()\n"
        "        return self\n"
        "    def predict(self, X):\n"
        "        scores = X @ self.table.T - (self.table**2).sum(axis=1) / 2\n"
        "        return scores.idxmax(axis=1).to_numpy()",
    ],
    "clean": [
        "def clean(table):\n"
        "    table = table[table.age.notna()].copy()\n"
        "    table['city'] = [city.lower().strip() for city in table.city]\n"
        "    return table",
        "clean = lambda t: t.assign(city=t.city.str.lower().str.strip()).query('age == age')",
        "def clean(table):\n"
        "    rows = [row for row in table.to_dict('records') if not pd.isna(row['age'])]\n"
        "    tidy = [row | {'city': row['city'].strip().lower()} for row in rows]\n"
        "    return pd.DataFrame(tidy).astype({'age': int})",
    ],
    "minimise": [
        STEPS.format(steps=90, momentum=0, rate=0.1),
        STEPS.format(steps=100, momentum=0.5, rate=0.05),
        "from scipy.optimize import fsolve\nminimise = lambda g, x: list(fsolve(g, x))",
    ],
    "classify": [
        "classify = lambda X, y, new: [y[((X - x) ** 2).sum(axis=1).argmin()] for x in new]",
        "def classify(X, y, X_new):\n"
        "    W = np.linalg.lstsq(np.c_[X, np.ones(len(X))], np.eye(3)[y])[0]\n"
        "    return (X_new @ W[:-1] + W[-1]).argmax(axis=1)",
        "from sklearn.linear_model import LogisticRegression\n"
        "classify = lambda X, y, X_new: LogisticRegression().fit(X, y).predict(X_new)",
    ],
}
WRONG = {
    "kmeans": [
        "kmeans = lambda X, k: np.arange(len(X)) % k",
        LLOYD.format(start="X[:k]", rounds=9, distance="abs(x - c)[0]", result="labels"),
        LLOYD.format(start="X[:k]", rounds=9, distance=SQUARED, result="centres"),
    ],
    "principal_axes": [
        "principal_axes = lambda X, k: np.linalg.svd(X)[2][:k]",
        EIGEN + ".T[:k]",
        EIGEN + "[:, ::-1][:, :k]",
    ],
    "NearestMean": [
        MEANS.format(centre="X[y == label].sum(axis=0)", distance=TO_THE_MEAN),
        MEANS.format(centre="X[y == label].mean()", distance=TO_THE_MEAN),
        MEANS.format(centre="X[y == label].mean(axis=0)", distance=f"-{TO_THE_MEAN}"),
    ],
    "clean": [
        "clean = lambda t: t.assign(city=t.city.str.lower().str.strip()).dropna()",
        "clean = lambda t: t.assign(city=t.city.str.lower()).dropna(subset='age')",
        "clean = lambda t: t.dropna(subset='age', inplace=True)",
    ],
    "minimise": [
        STEPS.format(steps=20, momentum=0, rate=0.1),
        STEPS.format(steps=100, momentum=0, rate=-0.1),
        STEPS.format(steps=2000, momentum=0, rate=0.3),
    ],
    "classify": [
        "classify = lambda X, y, X_new: np.full(len(X_new), np.bincount(y).argmax())",
        "classify = lambda X, y, X_new: y",
        "classify = lambda X, y, new: [y[((X - x) ** 2).sum(axis=1).argmax()] for x in new]",
    ],
}

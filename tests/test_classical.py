"""The Classical track's references against scikit-learn, and together as a small study."""

import math

import pytest
import torch
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier
from support import normal, reference
from torch.testing import assert_close

ridge_regression = reference("ridge", "ridge_regression")
knn_predict = reference("knn", "knn_predict")
k_means = reference("k-means", "k_means")
pca = reference("pca", "pca")
best_split = reference("best-split", "best_split")
macro_f1 = reference("f1", "macro_f1")
roc_auc = reference("roc-auc", "roc_auc")
cox_nll = reference("cox", "cox_nll")


def assert_same(ours, theirs):
    assert_close(ours, torch.tensor(theirs, dtype=torch.float64), atol=1e-10, rtol=1e-10)


@pytest.mark.parametrize(("N", "D", "lam"), [(20, 3, 0.1), (4, 9, 2.0), (1, 2, 50.0)])
def test_ridge_is_scikit_learn_s(N, D, lam):
    X, y = normal(N, D) + 3, normal(N) + 10
    theirs = Ridge(lam).fit(X.numpy(), y.numpy())
    w, b = ridge_regression(X, y, lam)
    assert_same(w, theirs.coef_)
    assert_same(b, theirs.intercept_)


@pytest.mark.parametrize("k", [1, 2, 5, 30])
def test_knn_is_scikit_learn_s_even_when_votes_tie(k):
    points, labels, queries = normal(30, 3), 3 * torch.randint(4, (30,)), normal(40, 3)
    theirs = KNeighborsClassifier(k).fit(points.numpy(), labels.numpy()).predict(queries.numpy())
    assert knn_predict(points, labels, queries, k).tolist() == theirs.tolist()


@pytest.mark.parametrize("steps", [1, 3, 50])
def test_k_means_is_scikit_learn_s_while_no_cluster_is_empty(steps):
    X = normal(80, 2)
    theirs = KMeans(4, init=X[:4].numpy(), n_init=1, max_iter=steps, tol=0).fit(X.numpy())
    centroids, labels = k_means(X, X[:4], steps)
    assert_same(centroids, theirs.cluster_centers_)
    assert labels.tolist() == theirs.labels_.tolist()


def test_an_empty_cluster_stays_and_changes_no_other():
    X, far = normal(20, 2), torch.full((1, 2), 99.0)
    centroids, labels = k_means(X, X[:3], 4)
    assert_close(k_means(X, torch.cat([far, X[:3]]), 4), (torch.cat([far, centroids]), labels + 1))


@pytest.mark.parametrize(("N", "D", "k"), [(30, 4, 4), (5, 8, 3)])
def test_pca_is_scikit_learn_s_up_to_signs(N, D, k):
    X = normal(N, D) @ normal(D, D) + 5
    theirs = PCA(k, svd_solver="full").fit(X.numpy())
    components, variances, scores = pca(X, k)
    signs = (components * torch.tensor(theirs.components_)).sum(1).sign()
    assert_same(components * signs[:, None], theirs.components_)
    assert_same(variances, theirs.explained_variance_)
    assert_same(scores * signs, theirs.transform(X.numpy()))


@pytest.mark.parametrize("classes", [2, 5])
def test_the_best_split_is_the_root_of_scikit_learn_s_tree(classes):
    X, y = (8 * normal(60, 3)).round() / 4, torch.randint(classes, (60,))
    tree = DecisionTreeClassifier(max_depth=1, random_state=0).fit(X.numpy(), y.numpy()).tree_
    feature, threshold, impurity = best_split(X, y)
    assert (feature, threshold) == (tree.feature[0], tree.threshold[0])
    assert_same(impurity, tree.impurity[1:] @ tree.n_node_samples[1:] / 60)


@pytest.mark.parametrize("n_classes", [4, 7])
def test_macro_f1_is_scikit_learn_s_over_all_the_classes(n_classes):
    pred, labels = torch.randint(3, (40,)), torch.randint(4, (40,))
    options = {"labels": range(n_classes), "average": "macro", "zero_division": 0}
    assert_same(macro_f1(pred, labels, n_classes), f1_score(labels, pred, **options))


@pytest.mark.parametrize("decimals", [0, 6])
def test_roc_auc_is_scikit_learn_s(decimals):
    labels = torch.randint(2, (50,))
    scores = (normal(50) + labels).round(decimals=decimals)
    assert_same(roc_auc(scores, labels), roc_auc_score(labels, scores))


def test_cox_is_breslow_s_product_over_the_distinct_times():
    risk, time, event = normal(25), 1 + torch.randint(6, (25,)).double(), torch.rand(25) < 0.6
    subjects = list(zip(risk.tolist(), time.tolist(), event.tolist(), strict=True))
    likelihood = 1.0
    for now in set(time.tolist()):
        failed = [r for r, t, seen in subjects if seen and t == now]
        total = sum(math.exp(r) for r, t, _ in subjects if t >= now)
        likelihood *= math.exp(sum(failed)) / total ** len(failed)
    assert_same(cox_nll(risk, time, event), -math.log(likelihood) / int(event.sum()))
    assert cox_nll(risk, time, torch.zeros_like(event)) == 0


def test_a_study_finds_two_kinds_of_machine_and_their_rates_of_failure():
    """Ten noisy sensors reflect a machine's kind, and one kind fails e times as fast."""
    kinds = torch.arange(300) % 2
    sensors = normal(300, 10) + 1.5 * kinds[:, None]
    scores = pca(sensors, 2)[2]

    # The first two machines are one of each kind, so the clusters get the kinds' numbers.
    clusters = k_means(scores, scores[:2], 10)[1]
    assert macro_f1(clusters, kinds, 2) > 0.95
    assert best_split(scores[:60], clusters[:60])[0] == 0

    known, new = slice(200), slice(200, None)
    assert (
        macro_f1(knn_predict(scores[known], clusters[known], scores[new], 5), kinds[new], 2) > 0.9
    )
    w, b = ridge_regression(sensors[known], clusters[known].double(), 1.0)
    assert roc_auc(sensors[new] @ w + b, kinds[new]) > 0.98

    lives = torch.empty(300, dtype=torch.float64).exponential_() / kinds.exp()
    time, event = lives.clamp(max=1), lives < 1
    effect = torch.zeros((), dtype=torch.float64, requires_grad=True)
    for _ in range(15):
        (slope,) = torch.autograd.grad(cox_nll(effect * clusters, time, event), effect)
        effect = effect - 3 * slope
    assert effect.item() == pytest.approx(1, abs=0.3)

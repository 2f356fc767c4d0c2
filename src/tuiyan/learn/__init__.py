"""Learning from tables. The models are scikit-learn estimators. The manual is `docs/learn.md` and
`docs/learners.md`.

Unlike scikit-learn's, they take text, dates and missing values as they are, match a frame's columns by name, and are
seeded by default. Each has `save(path)`. These parameters recur:

- `record`: keep the steps in `working_`.
- `standardize`: give each column of numbers mean 0 and variance 1 first. Sparse columns are only scaled.
- `engine`: "python" or "compiled"; "auto" chooses by the size of the job.
- `n_jobs`: threads, by default one a core. Their number never changes a model.
"""

from tuiyan.learn.associations import Itemsets, apriori
from tuiyan.learn.base import load
from tuiyan.learn.bayes import CategoricalNB, GaussianNB, MultinomialNB
from tuiyan.learn.evaluation import Evaluation, evaluate
from tuiyan.learn.hierarchy import AgglomerativeClustering
from tuiyan.learn.kmeans import KMeans
from tuiyan.learn.linear.descent import SGDClassifier, SGDRegressor
from tuiyan.learn.linear.lasso import Lasso, LassoCV, lasso_path
from tuiyan.learn.linear.logistic import LogisticRegression
from tuiyan.learn.linear.squares import LinearRegression, Ridge, RidgeCV
from tuiyan.learn.neighbours import KNeighborsClassifier, KNeighborsRegressor
from tuiyan.learn.pca import PCA
from tuiyan.learn.semi import LabelPropagation, SelfTrainingClassifier
from tuiyan.learn.tables import read_table
from tuiyan.learn.trees.boosting import GradientBoostingClassifier, GradientBoostingRegressor
from tuiyan.learn.trees.decision import DecisionTreeClassifier, DecisionTreeRegressor
from tuiyan.learn.trees.forest import RandomForestClassifier, RandomForestRegressor
from tuiyan.learn.vectors import PolynomialFeatures

__all__ = [
    "PCA",
    "AgglomerativeClustering",
    "CategoricalNB",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "Evaluation",
    "GaussianNB",
    "GradientBoostingClassifier",
    "GradientBoostingRegressor",
    "Itemsets",
    "KMeans",
    "KNeighborsClassifier",
    "KNeighborsRegressor",
    "LabelPropagation",
    "Lasso",
    "LassoCV",
    "LinearRegression",
    "LogisticRegression",
    "MultinomialNB",
    "PolynomialFeatures",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "Ridge",
    "RidgeCV",
    "SGDClassifier",
    "SGDRegressor",
    "SelfTrainingClassifier",
    "apriori",
    "evaluate",
    "lasso_path",
    "load",
    "read_table",
]

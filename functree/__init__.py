"""Decision trees as immutable values and pure functions."""

from functree import (
    datasets,
    directions,
    ensemble,
    estimate,
    evaluation,
    inference,
    missing,
    prune,
    rpart_parts,
    stop,
    survival,
    targets,
    weka,
)
from functree.core.formulas import Formula, pairwise
from functree.core.predicate import describe
from functree.core.protocols import Summary
from functree.core.sampling import bootstrap, folds, holdout
from functree.core.schema import Feature, Schema
from functree.core.view import View
from functree.criteria.absolute import absolute_error
from functree.criteria.base import Scorer, on_views, vetoed
from functree.criteria.costs import cost_sensitive
from functree.criteria.counts import Counts
from functree.criteria.divergence import chi_square, hellinger, twoing
from functree.criteria.gain import gain, gini_index, ratio, split_information
from functree.criteria.impurity import (
    classification_error,
    entropy,
    gini,
    impurity,
    self_information,
    tsallis,
    variance,
)
from functree.criteria.table import Table
from functree.engine.switch import compiled
from functree.ensemble.boosting import boost
from functree.ensemble.forests import forest
from functree.ensemble.readings import out_of_bag
from functree.errors import (
    ArgumentError,
    DataError,
    DataWarning,
    FunctreeError,
    LimitError,
    PartError,
)
from functree.evaluation.learners import CrossValidation, compare, cross_validate
from functree.evaluation.measures import auc, confusion_matrix, error, log_loss, squared_error
from functree.growth.grow import grow
from functree.growth.why import candidates
from functree.progress import progress_bar
from functree.reading.dataset import dataset
from functree.recipes.classic import c45, cart, id3
from functree.recipes.ctree import ctree
from functree.recipes.j48 import j48
from functree.recipes.oblique import oblique
from functree.recipes.optimal import optimal
from functree.recipes.rpart import rpart
from functree.report import Report
from functree.search.axis.intervals import mdl_intervals, quantile_intervals
from functree.search.axis.sweep import midpoint, sweep
from functree.search.axis.thresholds import boundary_thresholds, brute_thresholds, thresholds
from functree.search.candidates import Candidate, Candidates, propose, score
from functree.search.combine import binary, concat, on_features
from functree.search.levels.splitters import multiway, ordinal_cuts, subsets
from functree.search.lookahead import lookahead
from functree.search.missing import learn_missing
from functree.search.oblique.climb import climb
from functree.search.oblique.linear import drop_terms, linear
from functree.search.select import best, best_ratio
from functree.shapley.values import shap_values
from functree.show import (
    Explanation,
    Rule,
    explain,
    importances,
    plot_pruning,
    plot_regions,
    plot_tree,
    rules,
    to_dot,
    to_html,
    to_text,
)
from functree.storage import dumps, loads
from functree.targets.classes import Costs, Majority
from functree.targets.numbers import Mean, Median
from functree.tree.compare import equivalent, first_difference, repeated_subtrees
from functree.tree.edit import cut, force, refit, replace, subtree, view_at
from functree.tree.nodes import Leaf, Split, Tree, nodes
from functree.tree.predicates import Intervals, IsMissing, Levels, Linear, MissingTo, Threshold
from functree.tree.predict import apply, classes, leaf_index, predict, predict_proba
from functree.tree.walk import Fork, depth, fold, leaves, paths, route, unfold, with_children

__version__ = "0.2.0"

__all__ = [
    "ArgumentError",
    "Candidate",
    "Candidates",
    "Costs",
    "Counts",
    "CrossValidation",
    "DataError",
    "DataWarning",
    "Explanation",
    "Feature",
    "Fork",
    "Formula",
    "FunctreeError",
    "Intervals",
    "IsMissing",
    "Leaf",
    "Levels",
    "LimitError",
    "Linear",
    "Majority",
    "Mean",
    "Median",
    "MissingTo",
    "PartError",
    "Report",
    "Rule",
    "Schema",
    "Scorer",
    "Split",
    "Summary",
    "Table",
    "Threshold",
    "Tree",
    "View",
    "absolute_error",
    "apply",
    "auc",
    "best",
    "best_ratio",
    "binary",
    "boost",
    "bootstrap",
    "boundary_thresholds",
    "brute_thresholds",
    "c45",
    "candidates",
    "cart",
    "chi_square",
    "classes",
    "classification_error",
    "climb",
    "compare",
    "compiled",
    "concat",
    "confusion_matrix",
    "cost_sensitive",
    "cross_validate",
    "ctree",
    "cut",
    "dataset",
    "datasets",
    "depth",
    "describe",
    "directions",
    "drop_terms",
    "dumps",
    "ensemble",
    "entropy",
    "equivalent",
    "error",
    "estimate",
    "evaluation",
    "explain",
    "first_difference",
    "fold",
    "folds",
    "force",
    "forest",
    "gain",
    "gini",
    "gini_index",
    "grow",
    "hellinger",
    "holdout",
    "id3",
    "importances",
    "impurity",
    "inference",
    "j48",
    "leaf_index",
    "learn_missing",
    "leaves",
    "linear",
    "loads",
    "log_loss",
    "lookahead",
    "mdl_intervals",
    "midpoint",
    "missing",
    "multiway",
    "nodes",
    "oblique",
    "on_features",
    "on_views",
    "optimal",
    "ordinal_cuts",
    "out_of_bag",
    "pairwise",
    "paths",
    "plot_pruning",
    "plot_regions",
    "plot_tree",
    "predict",
    "predict_proba",
    "progress_bar",
    "propose",
    "prune",
    "quantile_intervals",
    "ratio",
    "refit",
    "repeated_subtrees",
    "replace",
    "route",
    "rpart",
    "rpart_parts",
    "rules",
    "score",
    "self_information",
    "shap_values",
    "split_information",
    "squared_error",
    "stop",
    "subsets",
    "subtree",
    "survival",
    "sweep",
    "targets",
    "thresholds",
    "to_dot",
    "to_html",
    "to_text",
    "tsallis",
    "twoing",
    "unfold",
    "variance",
    "vetoed",
    "view_at",
    "weka",
    "with_children",
]

"""Decision trees as immutable values and pure functions."""

from functree import (
    datasets,
    directions,
    ensemble,
    estimate,
    evaluation,
    exchange,
    inference,
    migrations,  # noqa: F401  (It lets the pickles of earlier releases open.)
    missing,
    prune,
    rpart_parts,
    stop,
    survival,
    targets,
    weka,
)
from functree.algorithms.classic import c45, cart, id3
from functree.algorithms.ctree.recipe import ctree
from functree.algorithms.ensembles.boosting import boost
from functree.algorithms.ensembles.forests import forest
from functree.algorithms.ensembles.readings import out_of_bag
from functree.algorithms.j48.recipe import j48
from functree.algorithms.oblique import oblique
from functree.algorithms.optimal.recipe import optimal
from functree.algorithms.rpart.recipe import rpart
from functree.core.errors import (
    ArgumentError,
    DataError,
    DataWarning,
    FunctreeError,
    LimitError,
    PartError,
)
from functree.core.folds import folds, holdout
from functree.core.formulas import Formula, pairwise
from functree.core.predicate import describe
from functree.core.protocols import Summary
from functree.core.report import Report
from functree.core.sampling import bootstrap
from functree.core.schema import Feature, Schema
from functree.core.view import View
from functree.engine.dataset import dataset
from functree.engine.switch import compiled
from functree.growth.grow import grow
from functree.growth.why import candidates
from functree.parts.candidates import Candidate, Candidates, propose, score
from functree.parts.criteria.absolute import absolute_error
from functree.parts.criteria.base import Scorer, on_views, vetoed
from functree.parts.criteria.costs import cost_sensitive
from functree.parts.criteria.counts import Counts
from functree.parts.criteria.divergence import chi_square, hellinger, twoing
from functree.parts.criteria.gain import gain, gini_index, ratio, split_information
from functree.parts.criteria.impurity import (
    classification_error,
    entropy,
    gini,
    impurity,
    self_information,
    tsallis,
    variance,
)
from functree.parts.criteria.table import Table
from functree.parts.selectors import best, best_ratio
from functree.parts.splitters.axis.binned import binned
from functree.parts.splitters.axis.intervals import mdl_intervals, quantile_intervals
from functree.parts.splitters.axis.sweep import midpoint, sweep
from functree.parts.splitters.axis.thresholds import (
    boundary_thresholds,
    brute_thresholds,
    thresholds,
)
from functree.parts.splitters.combine import binary, concat, on_features
from functree.parts.splitters.gaps import learn_missing
from functree.parts.splitters.levels.splitters import multiway, ordinal_cuts, subsets
from functree.parts.splitters.lookahead import lookahead
from functree.parts.splitters.oblique.climb import climb
from functree.parts.splitters.oblique.linear import drop_terms, linear
from functree.targets.classes import Costs, Majority
from functree.targets.numbers import Mean, Median
from functree.tools.evaluation.learners import CrossValidation, compare, cross_validate
from functree.tools.evaluation.measures import auc, confusion_matrix, error, log_loss, squared_error
from functree.tools.progress import progress_bar
from functree.tools.shapley.values import shap_values
from functree.tools.show import (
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
from functree.tools.storage import dumps, loads
from functree.tree.by_node import node_sums, with_predictions
from functree.tree.compare import equivalent, first_difference, repeated_subtrees
from functree.tree.edit import cut, force, refit, replace, subtree, view_at
from functree.tree.nodes import Leaf, Split, Tree, nodes
from functree.tree.predicates import Intervals, IsMissing, Levels, Linear, MissingTo, Threshold
from functree.tree.predict import apply, classes, leaf_index, predict, predict_proba
from functree.tree.walk import Fork, depth, fold, leaves, paths, route, unfold, with_children

__version__ = "0.4.0"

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
    "binned",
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
    "exchange",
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
    "node_sums",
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
    "with_predictions",
]

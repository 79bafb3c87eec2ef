"""scikit-learn in both directions: the library as an estimator, and its trees as models."""

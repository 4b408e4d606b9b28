//! Plyometer's search, evaluation and UCI layer.

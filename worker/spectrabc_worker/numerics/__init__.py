"""Pure numerics: a result depends on its arguments and seed alone. Only `caching` has files."""

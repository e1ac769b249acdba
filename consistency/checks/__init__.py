"""One module a check; `consistency.checks.registry` lists them."""

"""A second opinion from a language model. Nothing here is imported without `--model`."""

"""Cox screening, concordance and the prognostic model."""

"""Parameters."""

from nbomics.core.settings import Settings


class PrognosisSettings(Settings):
    pass

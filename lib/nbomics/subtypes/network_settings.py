"""Parameters of the two autoencoders and of the architecture search."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from nbomics.core.settings import Settings

Activation = Literal["tanh", "softsign", "relu"]
Scaling = Literal["0..1", "-1..1"]
Precision = Literal["float32", "float64"]

MIN_PATIENTS = 10
"""The fewest training patients, with every layer, on whom the search and the autoencoder are run."""


class AutoencoderSettings(Settings):
    """The autoencoder of Francescatto et al."""

    epochs: int = Field(2500, ge=1)
    """Passes over the training patients, who form one batch."""
    learning_rate: float = Field(1.0, gt=0)
    """Adadelta's rate; 1.0 was the default of the Keras version that the paper used."""
    bottleneck_share: float = Field(0.01, gt=0, le=1)
    """Bottleneck units for each input feature."""
    min_bottleneck: int = Field(16, ge=1)
    """The narrowest bottleneck, however few the features."""
    max_bottleneck: int = Field(391, ge=1)
    """The widest bottleneck, however many the features."""
    hidden_ratio: int = Field(2, ge=1)
    """Width of the layer on each side of the bottleneck, in bottlenecks."""
    deep_share: float = Field(64 / 391, gt=0, le=1)
    """Width of the innermost layer of the three-layer encoder, in bottlenecks."""
    precision: Precision = "float32"
    """`float64` is slower, and gives the same clusters on every processor."""


class SearchSettings(Settings):
    """The search over the architectures that Francescatto et al. tried."""

    strategy: Literal["halving", "exhaustive"] = "halving"
    """`halving` drops poor candidates early; `exhaustive` trains each for all the epochs."""
    depths: tuple[Literal[1, 2, 3], ...] = Field((1, 2, 3), min_length=1)
    """Layers in the encoder; the decoder mirrors it."""
    activations: tuple[Activation, ...] = Field(("tanh", "softsign", "relu"), min_length=1)
    """Tried for the hidden layers and, independently, for the output layer."""
    scalings: tuple[Scaling, ...] = Field(("0..1", "-1..1"), min_length=1)
    """Ranges of the min-max scaling."""
    penalties: tuple[Annotated[float, Field(ge=0)], ...] = Field(
        (0.0, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0), min_length=1
    )
    """L1 penalties on the activity of the bottleneck."""
    epochs: int = Field(2500, ge=1)
    """Epochs of a candidate that reaches the last round."""
    rounds: int = Field(4, ge=1)
    """Rounds of successive halving."""
    reduction: int = Field(3, ge=2)
    """Each round keeps one candidate in this many, and multiplies their epochs by it."""
    features: PositiveInt | None = 2000
    """Size of the seeded sample of features that the search uses; `null` uses all."""
    held_out_folds: int = Field(5, ge=2)
    """One training patient in this many is held out to score the candidates."""


class RiskNetworkSettings(Settings):
    """The autoencoder of Zhang et al., as R's ANN2 trains it."""

    hidden: int = Field(500, ge=1)
    """Units on each side of the bottleneck."""
    bottleneck: int = Field(100, ge=1)
    """Units of the bottleneck."""
    epochs: int = Field(10, ge=0)
    """Passes over the patients."""
    batch_size: int = Field(32, ge=1)
    """Patients in one update."""
    learning_rate: float = Field(1e-6, gt=0)
    """Step size, on a loss that is summed over features and patients."""
    momentum: float = Field(0.2, ge=0, lt=1)
    """Share of the previous update that is added to the next."""
    l1: float = Field(1e-4, ge=0)
    """L1 weight decay, scaled by the learning rate."""
    l2: float = Field(1e-3, ge=0)
    """L2 weight decay, scaled by the learning rate."""
    monitored_share: float = Field(0.1, gt=0, le=0.5)
    """Share of patients withheld from the updates to monitor the loss."""
    converged_learning_rate: float = Field(1e-4, gt=0)
    """Step size of the converged control."""
    converged_epochs: int = Field(200, ge=1)
    """Most epochs of the converged control."""
    converged_tolerance: float = Field(0.005, ge=0, lt=1)
    """The converged control ends at its second plateau: five epochs that gain less than this share."""
    precision: Precision = "float32"
    """`float64` is slower, and gives the same clusters on every processor."""

"""The replica-batched model: network, preprocessing, FK layers and constraints."""

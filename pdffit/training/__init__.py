"""Training of replicas: the LightningModule, stopping, vetoes and workers."""

"""Pure metrics: documents in, additive counts per document out."""

"""Taylor models on boxes, for an inequality that has slack throughout a bounded range."""

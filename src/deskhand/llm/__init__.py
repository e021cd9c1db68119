"""The model seam and its implementations."""

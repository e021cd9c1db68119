"""What all areas share: the frame, signing-in checks, forms and translation."""

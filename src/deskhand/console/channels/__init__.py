"""The pages for channels. Their editor is generated from each kind's config model."""

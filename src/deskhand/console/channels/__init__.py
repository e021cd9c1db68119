"""The pages for channels. `form` generates the editor from each kind's config model."""

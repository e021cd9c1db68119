"""The pages for stored scenarios and their runs. `mismatches` formats the failures of a run."""

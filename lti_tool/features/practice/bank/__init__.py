"""The questions that students answer in place: their import, who may be offered them, and the answers given."""

"""The atlas: a model-written graph of commonly taught subjects, in which a course's concepts are looked up."""

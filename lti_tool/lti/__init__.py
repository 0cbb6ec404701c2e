"""LTI 1.3: registration, launch, keys, deep linking, AGS and NRPS. The only importer of PyLTI1p3."""

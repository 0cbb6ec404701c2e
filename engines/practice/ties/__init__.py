"""Which concepts each problem practises: the teacher's word where there is one, or else a likely guess, or none."""

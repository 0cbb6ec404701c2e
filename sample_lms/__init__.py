"""A sample LMS, for the demo and as the tests' stand-in. It shares no code with the tool's side of the protocols.

`school` is what any LMS would hold, `synthetic` invents a course for it, and `moodle` and `canvas` serve it.
"""

"""Importing this declares every table and kind of job. Export, erasure and a change of secret go through them all."""

from lti_tool.app import features
from lti_tool.core import installation
from lti_tool.lms import models
from lti_tool.lti import dynamic_registration, handshakes, identities, tool_keys

__all__ = ["dynamic_registration", "features", "handshakes", "identities", "installation", "models", "tool_keys"]

"""The page that `citescout serve` opens, as an ASGI app that can be mounted in another."""

from citescout.serving.page.app import create_app
from citescout.serving.page.visit import Visitor

__all__ = ["Visitor", "create_app"]

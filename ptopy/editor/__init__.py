"""What an editor asks of a file of PTO IR: see docs/editors.md. Only `server` needs pygls."""

from ptopy.editor.document import Document
from ptopy.editor.problems import Problem, Span

__all__ = ["Document", "Problem", "Span"]

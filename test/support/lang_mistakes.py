"""A wrong use of the front end is an error at the user's line, which `# here` marks."""

import pytest

import ptopy.lang as pto
from ptopy import CompileError


def assert_refused(action, phrase):
    with pytest.raises(CompileError) as caught:
        action()
    place = caught.value.diagnostics[0].location
    assert phrase in str(caught.value)
    assert place.line_text.endswith("# here"), str(caught.value)


class Mistakes(list):
    def refused(self, phrase):
        def register(body):
            @pto.jit
            def kernel(x: pto.In(pto.f32, 32, 32), y: pto.Out(pto.f32, 32, 32), n: pto.i32):
                body(x, y, n)

            self.append(pytest.param(kernel, phrase, id=body.__name__))
            return body

        return register

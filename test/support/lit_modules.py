"""Every valid module of the dialects' lit tests, which between them hold each op."""

from paths import LIT

import ptopy


def valid_modules():
    for path in sorted((LIT / "dialects").rglob("*.mlir")):
        for part in path.read_text().split("// -----"):
            for arch in ("a3", "a5") if "expected-error" not in part else ():
                try:
                    yield ptopy.parse(f"{part}\n", arch=arch)
                except ptopy.CompileError:
                    continue

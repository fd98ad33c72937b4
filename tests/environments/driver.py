"""Gives the stand-in driver every function of a real one, for the packages that link to them.

The stand-in's own functions answer as before. The others fail with "not supported".
"""

import functools

from bases import LAB, CannotRun, call

# Each library's model, and its code for "not supported".
MODELS = {
    "libcuda.so.1": (LAB / "driver-575/cuda-compat/libcuda.so.1", 801),
    "libnvidia-ml.so.1": (LAB / "tools/lib/stubs/libnvidia-ml.so", 3),
}


def functions_of(library):
    rows = [line.split() for line in call("nm", "-D", "--defined-only", library).splitlines()]
    return {name for _, kind, name in rows if kind == "T" and name.startswith(("cu", "nvml"))}


def source_of(stand_in, model, code):
    own = functions_of(stand_in)
    lines = ["#include <dlfcn.h>"]
    for name in sorted(functions_of(model) - own):
        lines.append(f"int {name}(void) {{ return {code}; }}")
    for name in sorted(own):
        lines.append(f"static void* own_{name} __attribute__((used));")
        # A jump leaves the arguments as they are.
        lines.append(
            f'__attribute__((naked)) void {name}(void) {{ asm("jmp *own_{name}(%rip)"); }}'
        )
    lines.append("__attribute__((constructor)) static void start(void) {")
    lines.append(f'void* library = dlopen("{stand_in}", RTLD_NOW | RTLD_DEEPBIND);')
    lines += [f'own_{name} = dlsym(library, "{name}");' for name in sorted(own)]
    return "\n".join([*lines, "}\n"])


@functools.cache
def whole_driver(stand_in, folder):
    folder.mkdir(exist_ok=True)
    for soname, (model, code) in MODELS.items():
        if not model.exists():
            raise CannotRun(f"it needs {model}, which ./dev lab installs")
        original = (stand_in / soname).resolve()
        source = folder / "source.c"
        source.write_text(source_of(original, model, code))
        options = ["-shared", "-fPIC", f"-Wl,-soname,{soname}"]
        call("gcc", *options, source, "-ldl", "-o", folder / original.name)
        for link in {soname, soname.removesuffix(".1")} - {original.name}:
            (folder / link).symlink_to(original.name)
    return folder

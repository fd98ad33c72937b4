"""The package finds its own program, wherever the wheel went."""

import sys
import unittest

from support import (
    in_python,
    install,
    installed,
    new_folder,
    new_python,
    run,
    site_of,
    with_program,
    write_script,
)

FIND = "print(cuda_doctor.find_program())"


class Install(unittest.TestCase):
    def test_in_a_virtual_environment(self):
        self.assertEqual(in_python(FIND), str(installed().with_name("cuda-doctor")))
        self.assertTrue((site_of(installed()) / "cuda_doctor/py.typed").is_file())

    def test_for_the_user(self):
        base = new_folder()
        python = sys._base_executable
        # Debian asks for this even where the user's folder is a temporary one.
        install(python, "--user", PYTHONUSERBASE=base, PIP_BREAK_SYSTEM_PACKAGES=1)
        self.assertEqual(in_python(FIND, python, PYTHONUSERBASE=base), f"{base}/bin/cuda-doctor")

    def test_in_a_target_folder_whose_record_points_at_another_program(self):
        python, top = new_python(), new_folder()
        target = top / "app/vendor"
        write_script(top / "bin/cuda-doctor", "exit 0")
        install(python, "--target", target)
        self.assertEqual(in_python(FIND, python, PYTHONPATH=target), f"{target}/bin/cuda-doctor")

    def test_through_a_link_to_the_site_folder(self):
        link = new_folder() / "a/b/c/link"
        link.parent.mkdir(parents=True)
        link.symlink_to(site_of(installed()))
        found = in_python(FIND, new_python(), PYTHONPATH=link)
        self.assertEqual(found, str(installed().with_name("cuda-doctor").resolve()))

    def test_a_missing_program_is_named_and_not_taken_from_path(self):
        python = with_program("")
        program = python.with_name("cuda-doctor")
        program.unlink()
        outcome = run([python, "-c", "import cuda_doctor as d; d.check()"], PATH=installed().parent)
        self.assertIn(f"ProgramNotFoundError: the program {program} is missing", outcome.stderr)
        outcome = run([python, "-m", "cuda_doctor"], PATH=installed().parent)
        self.assertEqual((outcome.returncode, outcome.stdout), (3, ""))
        self.assertRegex(outcome.stderr, r"\Acuda-doctor: the program .* is missing.*\n\Z")

    def test_importing_starts_nothing_and_changes_nothing(self):
        code = """if True:
            import os, signal, sys
            def state():
                handlers = [signal.getsignal(number) for number in signal.valid_signals()]
                return dict(os.environ), list(sys.path), handlers
            before, events = state(), set()
            sys.addaudithook(lambda event, _: events.add(event))
            import cuda_doctor, cuda_doctor.__main__
            print(state() == before, events & {"subprocess.Popen", "os.exec", "ctypes.dlopen"})
        """
        outcome = run([installed(), "-W", "error", "-c", code])
        self.assertEqual((outcome.stdout, outcome.stderr), ("True set()\n", ""))

"""python -m cuda_doctor behaves as the program does."""

import signal
import subprocess
import unittest

from support import VARIABLES, installed, run, succeed, with_program


def module():
    return [installed(), "-m", "cuda_doctor"]


class Main(unittest.TestCase):
    def same_as_the_program(self, arguments, given="", **variables):
        ours, its = (
            run([*start, *arguments], given, **variables)
            for start in (module(), [installed().with_name("cuda-doctor")])
        )
        self.assertEqual(
            (ours.returncode, ours.stdout, ours.stderr), (its.returncode, its.stdout, its.stderr)
        )
        return ours

    def test_wrong_usage(self):
        self.assertEqual(self.same_as_the_program(["--only", "drivr"]).returncode, 2)

    def test_streams_and_arguments(self):
        script = 'cat; printf "[%s]" "$@"'
        outcome = self.same_as_the_program(["run", "--", "sh", "-c", script, "-", "é b", ""], "in")
        self.assertEqual(outcome.stdout, "in[é b][]")

    def test_python_leaves_no_trace_in_signals_or_locale(self):
        script = 'grep SigIgn /proc/self/status; echo "${LC_CTYPE-unset}"'
        c_locale = {"LANG": None, "LC_CTYPE": None, "LC_ALL": None}
        outcome = self.same_as_the_program(["run", "--", "sh", "-c", script], **c_locale)
        self.assertRegex(outcome.stdout, r"SigIgn.*\nunset\n")

    def test_a_signal_reaches_the_command(self):
        script = "trap 'exit 42' TERM; echo ready; for i in $(seq 200); do sleep 0.05; done"
        command = [*module(), "run", "--", "sh", "-c", script]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, env=VARIABLES, stdout=pipe, stderr=pipe) as child:
            child.stdout.readline()
            child.send_signal(signal.SIGTERM)
            child.communicate()
        self.assertEqual(child.returncode, 42)

    def test_the_program_is_told_of_the_interpreter(self):
        python = with_program('echo "$CUDA_DOCTOR_PYTHON"')
        told = succeed([python, "-m", "cuda_doctor"], CUDA_DOCTOR_PYTHON="/other")
        self.assertEqual(told, f"{python}\n")

    def test_the_calling_interpreter_is_judged_unless_another_is_named(self):
        command = [*module(), "--only", "python.interpreter", "--json", "--no-redact"]
        self.assertIn(str(installed()), succeed(command))
        other = with_program("")
        self.assertIn(str(other), succeed([*command, "--python", other]))

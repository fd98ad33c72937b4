"""cuda_doctor.check() and its report."""

import html
import json
import re
import unittest

from support import in_python, installed, new_folder, run, succeed, with_program


def error_of(call, python=None):
    outcome = run([python or installed(), "-c", f"import cuda_doctor; cuda_doctor.{call}"])
    return outcome.stderr


def saved_report(**variables):
    program = installed().with_name("cuda-doctor")
    return json.loads(run([program, "--quick", "--json"], **variables).stdout)


def answering(report, exit_code):
    """A Python whose program gives this report. The real one still shows it."""
    file = new_folder() / "report.json"
    file.write_text(json.dumps(report))
    return with_program(f'[ $1 = show ] && exec "$real" "$@"; cat "{file}"; exit {exit_code}')


class Check(unittest.TestCase):
    def test_a_healthy_machine(self):
        printed = in_python("""
            report = cuda_doctor.check(quick=True)
            print(report.ok, bool(report), report.exit_code, report.raw["redacted"])
            print(report.capabilities["run"], report.checks["kernel.run-ptx"].status)
        """)
        self.assertEqual(
            printed, "True True 0 True\nCapability(needed=True, works='yes', basis='ran') pass"
        )

    def test_a_broken_machine_is_a_report_and_os_environ_counts(self):
        printed = in_python("""
            os.environ["CUDA_VISIBLE_DEVICES"] = ""
            report = cuda_doctor.check(quick=True)
            fix = report.findings[0].fixes[0]
            print(report.ok, bool(report), report.exit_code, report.status)
            print(fix.environment, fix.verified, fix.commands)
        """)
        self.assertEqual(
            printed,
            "False False 1 broken\n"
            "{'CUDA_VISIBLE_DEVICES': None} True ('unset CUDA_VISIBLE_DEVICES',)",
        )

    def test_the_calling_interpreter_is_judged(self):
        summary = in_python("""
            report = cuda_doctor.check(only="python.interpreter", redact=False)
            print(report.checks["python.interpreter"].summary)
        """)
        self.assertIn(str(installed()), summary)

    def test_each_option_reaches_the_program(self):
        log = new_folder() / "arguments"
        python = with_program(f'echo "$@" >>"{log}"; exec "$real" "$@"')
        call = """cuda_doctor.check(
            need=["run"], only=("gpu", "driver"), skip="driver.toolkit-match",
            import_packages=True, strict=True, timeout=30.5, redact=False)"""
        in_python(call, python)
        self.assertEqual(
            log.read_text().splitlines()[0],
            f"check --json --python={python} --need=run --only=gpu,driver"
            " --skip=driver.toolkit-match --import --strict --no-redact --timeout=30.5",
        )

    def test_wrong_usage_raises_the_programs_message(self):
        self.assertRegex(error_of("check(only='drivr')"), "UsageError: .*'drivr'")
        self.assertRegex(error_of("check(timeout=0)"), "UsageError: .*--timeout")
        self.assertRegex(error_of("check(quick=True, import_packages=True)"), "contradicts")

    def test_no_report_raises(self):
        for code, message in {
            "kill -KILL $$": "was ended by signal 9",
            "echo no room >&2; exit 3": "exited with 3 and no report\nno room",
            "echo '{'": "its report is not JSON",
        }.items():
            with self.subTest(code):
                self.assertRegex(
                    error_of("check()", with_program(code)), f"DoctorError: .*{message}"
                )

    def test_an_interrupt_asks_the_program_to_end(self):
        mark = new_folder() / "ended"
        python = with_program(
            f"""trap 'touch "{mark}"; exit' TERM; cat; kill -INT $PPID
            for i in $(seq 200); do sleep 0.05; done"""
        )
        # A test that runs in the background starts with SIGINT ignored.
        code = """
            import signal
            signal.signal(signal.SIGINT, signal.default_int_handler)
            try:
                cuda_doctor.check()
            except KeyboardInterrupt:
                print("interrupted")
        """
        self.assertEqual(in_python(code, python), "interrupted")
        self.assertTrue(mark.exists())

    def test_a_late_change_for_the_loader_is_warned_of(self):
        printed = in_python("""
            import warnings
            for folder in "/no/such/folder", sys.prefix:
                os.environ["LD_LIBRARY_PATH"] += ":" + folder
                with warnings.catch_warnings(record=True) as caught:
                    cuda_doctor.check(only="gpu")
                print([str(each.message).split(".")[0] for each in caught])
        """)
        self.assertEqual(printed, "[]\n['LD_LIBRARY_PATH has changed since Python started']")

    def test_a_report_from_a_newer_release(self):
        report = saved_report(CUDA_VISIBLE_DEVICES="")
        finding = report["findings"][0]
        parts = [report, finding, finding["fixes"][0], finding["subjects"][0], report["checks"][0]]
        for part in parts:
            part["later"] = [1]
        report["status"] = report["checks"][0]["status"] = finding["severity"] = "odd"
        report["capabilities"]["teleport"] = {"needed": False, "works": "soon", "later": 1}
        code = """
            report = cuda_doctor.check()
            print(report.ok, report.status, report.findings[0].severity, report.raw["later"])
            print(report.capabilities["teleport"].works, report.findings[0].cause in str(report))
        """
        self.assertEqual(in_python(code, answering(report, 0)), "False odd odd [1]\nsoon True")

    def test_it_shows_as_the_programs_text_and_markup_stays_text(self):
        report = saved_report(CUDA_VISIBLE_DEVICES="")
        markup = "</pre><b>&amp; é"
        report["findings"][0]["evidence"].append(markup)
        report["findings"][0]["fixes"][0]["commands"].append(markup)
        code = """
            import json, pickle
            report = pickle.loads(pickle.dumps(cuda_doctor.check()))
            print(json.dumps([str(report), repr(report), report._repr_html_()]))
        """
        text, shown, page = json.loads(in_python(code, answering(report, 1)))
        show = [installed().with_name("cuda-doctor"), "show", "-"]
        self.assertEqual(text + "\n", succeed(show, given=json.dumps(report)))
        self.assertEqual(text.count(markup), 2)
        self.assertEqual(shown, text)
        self.assertEqual(set(re.findall(r"<(\w+)", page)), {"pre", "span"})
        self.assertEqual(html.unescape(re.sub("<[^>]*>", "", page)), text)

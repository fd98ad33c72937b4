# An issue form for any project that uses CUDA. Copy it to .github/ISSUE_TEMPLATE/ in your
# repository, and add to the first text where your users get cuda-doctor.
# To read an issue: gh issue view NUMBER --json body --jq .body | cuda-doctor show -
name: A problem with the GPU or CUDA
description: It does not install, does not find the GPU, or stops with a CUDA error.
body:
  - type: markdown
    attributes:
      value: |
        Many GPU problems come from the driver, the toolkit or the Python environment.
        Please run `cuda-doctor` first, in the shell where the problem happens.
        It changes nothing on your machine, and it may tell you the fix.
  - type: textarea
    id: story
    attributes:
      label: What happened?
      description: >-
        A few lines: what you ran, what you expected, and the error.
        Attach a long log as a file, since GitHub limits the length of an issue.
    validations:
      required: true
  - type: input
    id: version
    attributes:
      label: Which version of this project?
    validations:
      required: true
  # No "render" here: it would put the ticket in a code block, and its folds would not work.
  - type: textarea
    id: ticket
    attributes:
      label: Your machine, by cuda-doctor
      description: >-
        Run `cuda-doctor run -o report.md -- YOUR COMMAND` if a command fails, and else
        `cuda-doctor -o report.md`. Paste all of report.md here, as it is.
        The doctor hides the names and secrets that it finds, but read it first: issues are public.
        If it says that something was left out, use `-o report.json` too, and attach that file.
      placeholder: "### cuda-doctor check: ..."
    validations:
      required: true

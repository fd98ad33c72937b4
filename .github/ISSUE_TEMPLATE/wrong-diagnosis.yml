name: A wrong or missing diagnosis
description: The doctor named the wrong cause, missed a fault, or gave a fix that does not work.
labels: [bug]
body:
  - type: dropdown
    id: fault
    attributes:
      label: What did the doctor get wrong?
      options:
        - It says that all is well, but CUDA does not work
        - It names a problem that I do not have
        - The cause is right, but the fix does not work
        - Something else
    validations:
      required: true
  - type: textarea
    id: story
    attributes:
      label: What happened?
      description: >-
        A few lines: what you ran, what you expected, and the real cause if you know it.
        Attach a long log as a file, since GitHub limits the length of an issue.
    validations:
      required: true
  # No "render" here: it would put the ticket in a code block, and its folds would not work.
  - type: textarea
    id: ticket
    attributes:
      label: The doctor's ticket
      description: >-
        Run the same command again with `-o report.md`, as in `cuda-doctor -o report.md` or
        `cuda-doctor run -o report.md -- python train.py`. Paste all of report.md here, as it is.
        The doctor hides the names and secrets that it finds, but read it first: issues are public.
        If it says that something was left out, use `-o report.json` too, and attach that file.
      placeholder: "### cuda-doctor check: ..."
    validations:
      required: true

name: A log that the doctor missed
description: cuda-doctor explain did not find the cause in an error log, or named the wrong one.
labels: [enhancement]
body:
  - type: textarea
    id: log
    attributes:
      label: The error
      description: >-
        Paste up to about 20 lines around the error, exactly as they were printed. Take out names
        and secrets yourself: the doctor does not see this field. Attach a longer log below.
      render: text
    validations:
      required: true
  - type: textarea
    id: cause
    attributes:
      label: What was the cause, and what fixed it?
      description: Say so if you do not know yet. You can attach the whole log here.
  # No "render" here: it would put the ticket in a code block, and its folds would not work.
  - type: textarea
    id: ticket
    attributes:
      label: The doctor's ticket
      description: >-
        Run `cuda-doctor explain -o report.md YOUR_LOG`. Paste all of report.md here, as it is.
        The doctor hides the names and secrets that it finds, but read it first: issues are public.
      placeholder: "### cuda-doctor explain: ..."
    validations:
      required: true

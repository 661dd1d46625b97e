description: Sorts a GitHub issue, and drafts the first reply.
steps:
  - id: sort
    task: Sort this issue.
    fields: {kind: [bug, feature, question], summary: text}
  - id: bug
    when: {sort.kind: bug}
    task: Write a short reply that asks for what is missing to reproduce this bug.
  - id: other
    when: {sort.kind: [feature, question]}
    task: Write a short first reply. Promise nothing.

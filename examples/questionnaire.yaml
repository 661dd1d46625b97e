# crows run examples/questionnaire.yaml --file examples/questionnaire.csv --fresh --out out "Fill in this customer's form"
description: Answer each row of a table from the nest's documents, into a copy of it.
inputs:
  file: answers.xlsx
steps:
  - id: answers
    each: rows
    task: >-
      Answer this row's question from the passages, in at most three sentences. If they do not
      have the answer, say so and do not guess.
    fields:
      answer: text
      documented: ["yes", partly, "no"]
    join: true
    file: "{file}"

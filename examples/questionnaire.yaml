# crows docs add docs
# crows run examples/questionnaire.yaml --file examples/questionnaire.csv --fresh --out out "Fill in this customer's form"
description: Answer each row of a table from the nest's documents, into a copy of it.
inputs:
  file: answers.xlsx
steps:
  - id: answers
    each: rows
    task: >-
      Research this row's question, and answer it with facts from the passages, in at most three sentences
      of plain text. If they lack the answer, search the documents in other words. If those lack it too,
      say so and do not guess.
    fields:
      answer: text # goes into the form's own empty column "Answer", if it has one
      documented: ["yes", partly, "no"]
    join: true
    file: "{file}"

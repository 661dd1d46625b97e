# crows run examples/table-report.yaml --file sales.csv --set figure=Amount --set by=Region --set over=Month --fresh --out out
description: Totals, outliers and a chart from a table, as a report that can be sent.
inputs:
  figure: # the column to add up
  by:     # the column to group it by
  over:   # the column that goes across the chart
  file: report.docx
steps:
  - id: totals
    task: Query the data for the sum of {figure} for each {by}, the largest first. Give the numbers as a Markdown table.
  - id: outliers
    task: >-
      Query the data for the outliers: the rows whose {figure} is more than three standard deviations from
      the mean, at most the ten furthest. List them with their numbers, or say that there are none.
  - id: chart
    task: >-
      Use draw_chart to show the data: the sum of {figure} for each {over}. Then say in two sentences what
      the numbers show.
  - id: report
    after: [totals, outliers, chart]
    file: "{file}"
    task: >-
      Write a one-page report from these drafts: a title, the main finding, the table of totals, the
      outliers, and the chart with what it shows. Write ![](NAME.svg) where a chart belongs. Add no figure of your own.

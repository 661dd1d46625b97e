# crows run examples/table-report.yaml --file sales.csv --set table=sales --set figure=Amount --set by=Region --set over=Month --fresh --out out
# The tasks give their queries, which a small model would get wrong.
description: Totals, outliers and a chart from a table, as a report that can be sent.
inputs:
  table:  # its name in SQL: the file's, without the ending
  figure: # the column to add up
  by:     # the column to group it by
  over:   # the column that goes across the chart
  file: report.docx
steps:
  - id: totals
    task: |-
      Use query_tables to run this on the data, and give its numbers as a Markdown table:
      SELECT "{by}", round(sum("{figure}"), 2) AS Total FROM {table} GROUP BY 1 ORDER BY 2 DESC
  - id: outliers
    task: |-
      Use query_tables to run this on the data. It gives the outliers: up to ten rows whose {figure} is more than three standard deviations from the mean. Give their numbers as a Markdown table, or say that there are none.
      SELECT {table}.* FROM {table}, (SELECT avg("{figure}") AS m, stddev("{figure}") AS s FROM {table}) WHERE abs("{figure}" - m) > 3 * s ORDER BY abs("{figure}" - m) DESC LIMIT 10
  - id: chart
    task: |-
      Use draw_chart to show this data as bars. Then say in one sentence which of its numbers is the highest.
      SELECT "{over}", round(sum("{figure}"), 2) AS Total FROM {table} GROUP BY 1
  - id: report
    after: [totals, outliers, chart]
    file: "{file}"
    task: >-
      Write a one-page report from these drafts: a title, the main finding, the table of totals, the
      outliers, and the chart with what it shows. Write ![](NAME.svg) where a chart belongs. Add no figure of your own.

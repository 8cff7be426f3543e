#let report = json(bytes(sys.inputs.report))
#let grey = rgb("#52606d")
#let note(words) = block(above: 5pt, text(8pt, fill: grey, words))
#let caption(words) = block(above: 14pt, below: 5pt, sticky: true, text(9pt, weight: "bold", words))

#set document(title: report.title, author: "sepsimart")
// The last font comes with Typst. It is narrow enough for charts that were laid out in Arial.
#set text(10pt, font: ("Arial", "Liberation Sans", "Helvetica", "Libertinus Serif"), number-width: "tabular")
#set page(
  paper: "a4",
  margin: report.margin * 1pt,
  header: text(8pt, weight: "bold", fill: rgb("#a01c1c"), report.banner),
  footer: text(8pt, fill: grey)[#report.notice #h(1fr) #context counter(page).display()],
)
#show heading: set block(above: 18pt, below: 8pt)

#let show-table(item) = block(breakable: item.rows.len() > 26, above: 14pt, {
  let (header, ..rows) = item.rows
  caption(item.title)
  set text(8pt)
  set par(leading: 0.45em)
  set table.cell(breakable: false)
  table(
    columns: item.widths.map(width => width * 1fr),
    stroke: none,
    inset: (x: report.padding * 1pt, y: 3.5pt),
    table.header(table.hline(stroke: 0.75pt), ..header.map(strong), table.hline(stroke: 0.5pt)),
    ..rows.flatten(),
    table.hline(stroke: 0.75pt),
    table.footer(repeat: false, table.cell(colspan: header.len(), inset: (x: 0pt, top: 5pt), note(item.caption))),
  )
})

#let show-figure(item) = block(breakable: false, above: 14pt, {
  caption(item.title)
  image(bytes(item.svg), format: "svg", width: item.width * 1pt, alt: item.title)
  note(item.caption)
})

#let show-callout(item) = block(width: 100%, fill: rgb("#f5f7fa"), stroke: (left: 2pt + grey), inset: 8pt, {
  block(sticky: true, strong(item.title))
  for line in item.lines { block(above: 8pt, line) }
  if item.small_print != "" { note(item.small_print) }
})

#let layouts = (
  Heading: item => heading(level: 2, item.text),
  Text: item => par(item.text),
  Callout: show-callout,
  Facts: item => par(item.values.pairs().map(((name, value)) => [#name: #strong(value)]).join(" · ")),
  Table: show-table,
  Figure: show-figure,
  Empty: item => caption(item.title) + note(item.caption),
)

#block(text(20pt, weight: "bold", report.study))
#par(report.byline)
#note(report.preface)
#for (title, items) in report.sections {
  heading(title)
  while items.len() > 0 {
    let pair = items.slice(0, calc.min(2, items.len())).filter(item => item.at("is_half", default: false))
    if pair.len() == 2 {
      block(above: 14pt, grid(columns: (1fr, 1fr), gutter: 12pt, ..pair.map(show-figure)))
      items = items.slice(2)
    } else {
      let item = items.remove(0)
      layouts.at(item.kind)(item)
    }
  }
}

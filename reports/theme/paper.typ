// Without this, a long table overprints itself at the foot of the page.
#show figure.where(kind: "quarto-float-tbl"): set block(breakable: true)
#show figure.caption: it => block(width: 100%, sticky: it.position == top, align(left, {
  set text(size: 9.5pt)
  set par(justify: false)
  strong[#it.supplement #context it.counter.display(it.numbering).]
  h(0.4em)
  it.body
}))
#show figure: set block(above: 1.5em, below: 1.5em)

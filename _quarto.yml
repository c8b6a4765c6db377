# `crashstats report` renders with these settings, and so does plain `quarto render`.
project:
  type: default
  output-dir: _output
  pre-render: crashstats prepare
  resources:
    - generated/tables
  render:
    - generated/*.qmd

lang: en-GB
number-sections: true
bibliography: reports/references.bib
link-citations: true

format:
  html:
    minimal: true
    theme: none
    css: reports/theme/paper.css
    document-css: false
    embed-resources: true
    html-math-method: mathml
    default-image-extension: svg
  typst:
    papersize: a4
    margin: {x: 2.245cm, y: 2.4cm}
    mainfont: Libertinus Serif
    fontsize: 10.5pt
    citeproc: true
    default-image-extension: svg
    template-partials: [reports/theme/typst-show.typ]

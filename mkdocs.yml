site_name: functree
site_description: Decision trees as immutable values and pure functions
use_directory_urls: false
hooks: [docs/hooks.py]
watch: [README.md, CHANGELOG.md, functree, examples]
exclude_docs: |
  *.py
  __pycache__/
not_in_nav: /source/

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # The reader's own fonts, so that a page fetches nothing from elsewhere.
  icon:
    logo: material/file-tree
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: teal
      toggle: {icon: material/weather-night, name: Switch to dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: teal
      toggle: {icon: material/weather-sunny, name: Switch to light}
extra_css: [site.css]

markdown_extensions:
  - attr_list
  - md_in_html
  - pymdownx.arithmatex: {generic: true}
  - pymdownx.highlight: {pygments_lang_class: true}
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search:
      separator: '[\s\-.,()]+'
  - autorefs
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: null
            filters: ["!^_"]
            members_order: source
            merge_init_into_class: true
            line_length: 90
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            signature_crossrefs: true

# docs/hooks.py makes index.md and changelog.md from the files at the root, and adds the tabs Gallery and Reference.
nav:
  - Start:
      - Home: index.md
      - tutorial.md
      - textbooks.md
      - coming-from.md
      - glossary.md
      - changelog.md
  - Use:
      - data.md
      - algorithms.md
      - pruning.md
      - editing.md
      - forests.md
      - boosting.md
      - rpart.md
      - ctree.md
      - survival.md
      - optimal.md
      - showing.md
      - shap.md
      - evaluation.md
      - scikit-learn.md
      - saved-trees.md
      - onnx.md
  - Extend:
      - parts.md
      - verification.md
      - engine.md
      - a-fit.md
      - contributing.md
  - Evidence:
      - conformance.md
      - performance.md
      - bibliography.md

site_name: tuiyan 推演
use_directory_urls: false # So that it opens from a folder too.
exclude_docs: "*.py"
theme:
  name: readthedocs
  highlightjs: false
extra_css: [site.css]
hooks: [docs/hooks.py]
markdown_extensions: [pymdownx.superfences]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: null
            filters: ["!^_"]
            show_root_heading: true
            show_root_full_path: false
            show_if_no_docstring: true
            show_source: false
            show_bases: false
            show_attribute_values: false
            show_signature_annotations: true
            separate_signature: true
            merge_init_into_class: true
nav:
  - Home: index.md
  - 中文: README.zh.md
  - topics.md
  - teaching.md
  - lab.md
  - working.md
  - Chapters:
      - basics.md
      - search.md
      - local.md
      - games.md
      - go.md
      - learn.md
      - learners.md
      - neural.md
      - deep.md
      - vision.md
      - text.md
      - zero.md
      - rl.md
  - quiz.md
  - performance.md
  - design.md
  - API reference:
      - api/tuiyan.md
      - api/search.md
      - api/games.md
      - api/go.md
      - api/learn.md
      - api/neural.md
      - api/vision.md
      - api/text.md
      - api/zero.md
      - api/rl.md
      - api/quiz.md
  - CHANGELOG.md
not_in_nav: src/

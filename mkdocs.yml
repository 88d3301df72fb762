site_name: dialect-conversion
site_description: MLIR's dialect conversion and bufferization, in Python
use_directory_urls: false # so that the site can be read straight from the disk
theme:
  name: readthedocs
  highlightjs: false
  navigation_depth: 2

hooks: [docs/reference/hook.py]
exclude_docs: |
  *.py
  __pycache__/

markdown_extensions:
  - tables
  - toc: { permalink: true }
  - pymdownx.highlight: { noclasses: true }
  - pymdownx.superfences

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Getting started: index.md
  - Using:
      - command.md
      - bufferization.md
      - memory.md
      - composing.md
      - debugging.md
      - lowering.md
      - llvm.md
      - native.md
      - other-tools.md
      - bindings.md
      - dialects.md
      - syntax.md
  - Extending:
      - tutorial.md
      - tutorial-native.md
      - ir.md
      - conversion.md
      - plugins.md
      - formats.md
      - bufferizable-ops.md
      - meanings.md
      - tablegen.md
      - coming-from-mlir.md
  - Inside:
      - architecture.md
      - performance.md
      - fuzzing.md
  - Reference:
      - reference/passes.md
      - reference/ops.md
      - reference/api.md

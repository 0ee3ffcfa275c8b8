site_name: mixprop_bridge
site_description: What share of a mixed sample is like a pure one? An estimate and a proven bound.

# The site needs no network and no server: formulas are plain text, and pages link as files.
use_directory_urls: false
theme:
  name: readthedocs
  highlightjs: false
extra_css: [manual.css]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            separate_signature: true
            members_order: source
            merge_init_into_class: true
            docstring_section_style: list
            filters: ["!^_"]

nav:
  - index.md
  - Guides:
      - choosing.md
      - novelties.md
      - monitoring.md
      - label-audit.md
      - class-shares.md
      - classifier.md
      - biased-reference.md
      - reports.md
      - large-data.md
  - Reference:
      - inputs.md
      - files.md
      - cli.md
      - r.md
      - theory.md
      - api.md
  - Why it works:
      - guarantee.md
      - method.md
      - vc.md
      - benchmarks.md
      - credits.md
  - Extending:
      - plugins.md
      - r-families.md
      - architecture.md

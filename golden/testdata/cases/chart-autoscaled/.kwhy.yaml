sources: ../../chart
namespace: shop
render:
  release: web
  values: values.yaml
golden:
  - file: report.txt
  - file: from-defaults.md
    base:
      render:
        values: []

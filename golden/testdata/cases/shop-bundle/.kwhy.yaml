sources: ../../../../testdata/shop/bundle.tar.gz
onlyNamespaces: orders
golden:
  - file: report.txt
  - file: report.json
  - file: report.md
  - file: web-replicas.txt
    object: deployment/storefront/web
    field: spec.replicas

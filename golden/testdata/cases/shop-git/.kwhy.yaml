sources: ../../../../testdata/shop/git
onlyNamespaces: storefront
golden:
  - file: report.txt
  - file: report.json
  - file: report.md
  - file: web-image.txt
    object: deployment/web
    field: spec.template.spec.containers[name=main].image

sources: ../../../../testdata/shop/get-all.yaml.gz
onlyNamespaces: storefront
golden:
  - file: report.txt
  - file: report.json
  - file: report.md

sources: ../../../../testdata/shop/cluster-info-dump.tar.gz
onlyNamespaces: orders
golden:
  - file: report.txt
  - file: report.json
  - file: report.md

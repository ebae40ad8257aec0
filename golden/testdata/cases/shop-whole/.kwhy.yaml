# The other cases keep to one namespace, so that their JSON stays short enough to read.
sources: ../../../../testdata/shop/bundle.tar.gz
golden:
  - file: report.txt

sources: ../../chart
namespace: shop
render:
  release: web
